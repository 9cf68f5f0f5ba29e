from sklearn.manifold import TSNE


def tsne(data):
    model = TSNE(perplexity=30, random_state=0)
    return {"scikit-learn": lambda: model.fit_transform(data["x"])}
