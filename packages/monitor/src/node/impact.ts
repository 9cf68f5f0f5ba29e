import type { Label } from '@shm/core';
import { parseFile, writeAtomically } from '@shm/io/node';
import type { ImpactBase } from '../impact/fit.js';
import type { ImpactLocator } from '../impact/locator.js';
import {
  decodeImpactBase,
  decodeImpactLocator,
  encodeImpactBase,
  encodeImpactLocator,
} from '../impact/storage.js';

/** Writes an impact locator to a model file, atomically. */
export async function saveImpactLocator<C extends Label, E extends Label>(
  locator: ImpactLocator<C, E>,
  path: string,
): Promise<void> {
  await writeAtomically(path, encodeImpactLocator(locator));
}

/** Reads an impact locator from a model file. */
export function loadImpactLocator<C extends Label = Label, E extends Label = Label>(
  path: string | URL,
): Promise<ImpactLocator<C, E>> {
  return parseFile(path, decodeImpactLocator<C, E>);
}

/** Writes a pre-trained base to a model file, atomically. */
export async function saveImpactBase(base: ImpactBase, path: string): Promise<void> {
  await writeAtomically(path, encodeImpactBase(base));
}

/** Reads a pre-trained base from a model file. */
export function loadImpactBase<C extends Label = Label, E extends Label = Label>(
  path: string | URL,
): Promise<ImpactBase<C, E>> {
  return parseFile(path, decodeImpactBase<C, E>);
}
