import { parseFile, saveModel } from '@shm/io/node';
import type { ChannelDetectors } from '../channels/detectors.js';
import { decodeChannelDetectors, encodeChannelDetectors } from '../channels/storage.js';

/**
 * Writes channel detectors to a model file, atomically.
 * @example
 * await saveChannelDetectors(detectors, 'tower.shm');
 */
export async function saveChannelDetectors(
  detectors: ChannelDetectors,
  path: string,
): Promise<void> {
  await saveModel(detectors, path, encodeChannelDetectors);
}

/**
 * Reads channel detectors from a model file. Their predictions are the saved ones', to the bit.
 * @throws `MODEL_TRUNCATED`, `MODEL_ALTERED` or `MODEL_TOO_NEW`.
 * @example
 * await saveChannelDetectors(detectors, 'tower.shm');
 * (await loadChannelDetectors('tower.shm')).predict(database.test.records);
 */
export function loadChannelDetectors(path: string | URL): Promise<ChannelDetectors> {
  return parseFile(path, decodeChannelDetectors);
}
