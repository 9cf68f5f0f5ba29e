import { setUpData } from './page/data.js';
import { showDiagnostics } from './page/diagnostics.js';
import { offerStream } from './page/live.js';
import { setUpModel } from './page/model.js';
import type { DataSummary, ModelSummary } from './worker/main.js';

let data: DataSummary = { recordings: [], feeds: [] };
let model: ModelSummary | undefined;

function update(): void {
  if (!model) return;
  showDiagnostics(model, data);
  offerStream(model, data);
}

setUpModel((fitted) => {
  model = fitted;
  update();
});
setUpData((loaded) => {
  data = loaded;
  update();
});
