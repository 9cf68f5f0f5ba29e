import {
  calibrateScene,
  fineTuneScene,
  fitFcn,
  pretrainScene,
  type SceneData,
  type ScenePrediction,
} from '@shm/adapt';
import { alignHits } from '@shm/monitor';
import type { PanelHits } from '@shm/sim';

export const NETWORKS = ['FCN', 'TL-FCN', 'Scene adaptation'];

const dataOf = ({ records, cells }: PanelHits): SceneData<string> => ({
  records: alignHits(records, { length: 64, step: 2 }),
  labels: cells,
});

/** Pre-trains as the paper does. The result calibrates its three networks, and runs them on `test`. */
export async function paperNetworks(
  source: PanelHits,
  test: PanelHits,
  seed: number,
  steps: number | undefined,
): Promise<(taps: PanelHits) => Promise<ScenePrediction<string>[]>> {
  const options = { seed, steps, recipe: 'published', amplitude: 'remove' } as const;
  const base = await pretrainScene(dataOf(source), options);
  const { records } = dataOf(test);
  return async (hits) => {
    const taps = dataOf(hits);
    return [
      await fitFcn(taps, options),
      await fineTuneScene(base, taps, options),
      await calibrateScene(base, taps, options),
    ].map((model) => model.predict(records));
  };
}
