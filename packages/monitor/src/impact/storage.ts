import type { Label } from '@shm/core';
import { ShmError } from '@shm/core';
import { decodeModel, encodeModel } from '@shm/io';
import type { ImpactBase } from './fit.js';
import { createLocator, type ImpactLocator, type LocatorState } from './locator.js';

/** Names how hits are measured. Spectra that were measured in another way would give wrong places, and no error. */
const METHOD = 'evened field, 30 bands';

function stateOf<T>(bytes: Uint8Array, kind: string): T {
  const { method, ...state } = decodeModel(bytes, kind) as { method?: string };
  if (method === METHOD) return state as T;
  throw new ShmError(
    'UNSUPPORTED_FORMAT',
    `the ${kind} measures hits in a way that this version lacks; fit it again`,
  );
}

/**
 * A locator as the bytes of a model file.
 *
 * @example
 * const bytes = encodeImpactLocator(locator);
 */
export function encodeImpactLocator<C extends Label, E extends Label>({
  state,
}: ImpactLocator<C, E>): Uint8Array {
  return encodeModel({ kind: 'impact locator', state: { ...state, method: METHOD } });
}

/**
 * The locator in a model file's bytes. Its results are the saved locator's, to the bit.
 *
 * @throws `MODEL_TRUNCATED`, `MODEL_ALTERED`, `MODEL_TOO_NEW` or `UNSUPPORTED_FORMAT`.
 * @example
 * const impacts = decodeImpactLocator(encodeImpactLocator(locator)).identify(taps.records);
 */
export function decodeImpactLocator<C extends Label = Label, E extends Label = Label>(
  bytes: Uint8Array,
): ImpactLocator<C, E> {
  return createLocator(stateOf<LocatorState<C, E>>(bytes, 'impact locator'));
}

/**
 * A pre-trained base as the bytes of a model file: all that a calibration on site needs.
 *
 * @example
 * const bytes = encodeImpactBase(base);
 */
export function encodeImpactBase(base: ImpactBase): Uint8Array {
  return encodeModel({ kind: 'impact base', state: { ...base, method: METHOD } });
}

/**
 * The pre-trained base in a model file's bytes.
 *
 * @throws `MODEL_TRUNCATED`, `MODEL_ALTERED`, `MODEL_TOO_NEW` or `UNSUPPORTED_FORMAT`.
 * @example
 * decodeImpactBase(encodeImpactBase(base)).area.length; // 36
 */
export function decodeImpactBase<C extends Label = Label, E extends Label = Label>(
  bytes: Uint8Array,
): ImpactBase<C, E> {
  return Object.freeze(stateOf<ImpactBase<C, E>>(bytes, 'impact base'));
}
