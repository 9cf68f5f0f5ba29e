import type { Label } from '@shm/core';
import { decodeModel, encodeModel } from '@shm/io';
import type { ImpactBase } from './fit.js';
import { createLocator, type ImpactLocator, type LocatorState } from './locator.js';

/**
 * A locator as the bytes of a model file.
 *
 * @example
 * const bytes = encodeImpactLocator(locator);
 */
export function encodeImpactLocator<C extends Label, E extends Label>({
  state,
}: ImpactLocator<C, E>): Uint8Array {
  return encodeModel({ kind: 'impact locator', state });
}

/**
 * The locator in a model file's bytes. Its results are the saved locator's, to the bit.
 *
 * @example
 * const impacts = decodeImpactLocator(encodeImpactLocator(locator)).identify(taps.records);
 */
export function decodeImpactLocator<C extends Label = Label, E extends Label = Label>(
  bytes: Uint8Array,
): ImpactLocator<C, E> {
  return createLocator(decodeModel(bytes, 'impact locator') as LocatorState<C, E>);
}

/**
 * A pre-trained base as the bytes of a model file: all that a calibration on site needs.
 *
 * @example
 * const bytes = encodeImpactBase(base);
 */
export function encodeImpactBase(base: ImpactBase): Uint8Array {
  return encodeModel({ kind: 'impact base', state: base });
}

/**
 * The pre-trained base in a model file's bytes.
 *
 * @example
 * decodeImpactBase(encodeImpactBase(base)).area.length; // 36
 */
export function decodeImpactBase<C extends Label = Label, E extends Label = Label>(
  bytes: Uint8Array,
): ImpactBase<C, E> {
  return Object.freeze(decodeModel(bytes, 'impact base') as ImpactBase<C, E>);
}
