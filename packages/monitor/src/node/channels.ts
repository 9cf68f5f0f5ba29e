import { parseFile, writeAtomically } from '@shm/io/node';
import type { ChannelDetectors } from '../channels/detectors.js';
import { decodeChannelDetectors, encodeChannelDetectors } from '../channels/storage.js';

/** Writes channel detectors to a model file, atomically. */
export async function saveChannelDetectors(
  detectors: ChannelDetectors,
  path: string,
): Promise<void> {
  await writeAtomically(path, encodeChannelDetectors(detectors));
}

/** Reads channel detectors from a model file. Their predictions are the saved ones', to the bit. */
export function loadChannelDetectors(path: string | URL): Promise<ChannelDetectors> {
  return parseFile(path, decodeChannelDetectors);
}
