import { decodeModel, encodeModel } from '@shm/io';
import { type ChannelDetectors, createDetectors, type DetectorState } from './detectors.js';

const KIND = 'channel-detectors';

/**
 * Detectors as the bytes of a model file.
 * @example
 * const bytes = encodeChannelDetectors(detectors);
 */
export function encodeChannelDetectors({ state }: ChannelDetectors): Uint8Array {
  return encodeModel({ kind: KIND, state: { ...state, layout: { ...state.layout } } });
}

/**
 * The detectors in a model file's bytes.
 * @throws `MODEL_TRUNCATED`, `MODEL_ALTERED` or `MODEL_TOO_NEW`.
 * @example
 * decodeChannelDetectors(encodeChannelDetectors(detectors)).predict(database.test.records);
 */
export function decodeChannelDetectors(bytes: Uint8Array): ChannelDetectors {
  return createDetectors(decodeModel(bytes, KIND) as unknown as DetectorState);
}
