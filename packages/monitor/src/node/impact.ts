import type { Label } from '@shm/core';
import { parseFile, saveModel } from '@shm/io/node';
import type { ImpactBase } from '../impact/fit.js';
import type { ImpactLocator } from '../impact/locator.js';
import {
  decodeImpactBase,
  decodeImpactLocator,
  encodeImpactBase,
  encodeImpactLocator,
} from '../impact/storage.js';

/**
 * Writes an impact locator to a model file, atomically.
 *
 * @example
 * await saveImpactLocator(locator, 'panel.shm');
 */
export async function saveImpactLocator<C extends Label, E extends Label>(
  locator: ImpactLocator<C, E>,
  path: string,
): Promise<void> {
  await saveModel(locator, path, encodeImpactLocator);
}

/**
 * Reads an impact locator from a model file.
 *
 * @example
 * await saveImpactLocator(locator, 'panel.shm');
 * const impacts = (await loadImpactLocator('panel.shm')).identify(taps.records);
 */
export function loadImpactLocator<C extends Label = Label, E extends Label = Label>(
  path: string | URL,
): Promise<ImpactLocator<C, E>> {
  return parseFile(path, decodeImpactLocator<C, E>);
}

/**
 * Writes a pre-trained base to a model file, atomically.
 *
 * @example
 * await saveImpactBase(base, 'base.shm');
 */
export async function saveImpactBase(base: ImpactBase, path: string): Promise<void> {
  await saveModel(base, path, encodeImpactBase);
}

/**
 * Reads a pre-trained base from a model file.
 *
 * @example
 * await saveImpactBase(base, 'base.shm');
 * const { area } = await loadImpactBase('base.shm');
 */
export function loadImpactBase<C extends Label = Label, E extends Label = Label>(
  path: string | URL,
): Promise<ImpactBase<C, E>> {
  return parseFile(path, decodeImpactBase<C, E>);
}
