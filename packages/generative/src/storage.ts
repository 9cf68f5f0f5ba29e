import { describeValue, type Label, type Saved, ShmError } from '@shm/core';
import { decodeModel, encodeModel } from '@shm/io';
import { type CvaeState, convCvae } from './cvae/model.js';
import type { DamageGenerator } from './waves/generator.js';
import { residualGenerator } from './waves/residual.js';
import type { Templates } from './waves/templates.js';

/**
 * A generator as the bytes of a model file.
 * @example
 * const bytes = encodeGenerator(generator);
 */
export function encodeGenerator({ kind, state }: Saved): Uint8Array {
  return encodeModel({ kind: 'generator', state: { kind, state } });
}

/**
 * The generator in a model file's bytes.
 * @throws `MODEL_TRUNCATED`, `MODEL_ALTERED` or `MODEL_TOO_NEW`.
 * @example
 * decodeGenerator(encodeGenerator(generator)).range; // [20, 40]
 */
export function decodeGenerator<L extends Label = Label>(bytes: Uint8Array): DamageGenerator<L> {
  const { kind, state } = decodeModel(bytes, 'generator') as Saved;
  if (kind === 'residual') return residualGenerator(state as Templates<L>);
  if (kind === 'conv-cvae') return convCvae(state as CvaeState<L>);
  throw new ShmError(
    'UNSUPPORTED_FORMAT',
    `the generator is of the kind ${describeValue(kind)}; upgrade @shm`,
  );
}
