import { range, sizeOf, sum } from '@shm/core';
import * as tf from '@tensorflow/tfjs-core';

/** Maps rows that lie end to end, into `result`. */
export type RowMap = (rows: Float32Array, result: Float32Array) => void;

/** A {@link RowMap} from a function of one row. */
export function rowByRow(length: number, width: number, map: RowMap): RowMap {
  return (rows, result) => {
    for (const row of range(rows.length / length)) {
      map(
        rows.subarray(row * length, (row + 1) * length),
        result.subarray(row * width, (row + 1) * width),
      );
    }
  };
}

/** Runs `map` along the last axis, outside tfjs: when the compiled step runs, or else at once. */
function onHost(name: string, x: tf.Tensor, width: number, run: RowMap): tf.Tensor {
  const shape = [...x.shape.slice(0, -1), width];
  if (tf.getKernel('Host', tf.getBackend())) {
    return tf
      .engine()
      .runKernel('Host', { x }, { name, shape, run } as unknown as tf.NamedAttrMap) as tf.Tensor;
  }
  const result = new Float32Array(sizeOf(shape));
  run(x.dataSync<'float32'>(), result);
  return tf.tensor(result, shape);
}

/** A linear map along the last axis, to parts of the given lengths. Its gradient is its adjoint. */
export function linearMap(
  name: string,
  x: tf.Tensor,
  lengths: number[],
  forward: RowMap,
  adjoint: RowMap,
): tf.Tensor[] {
  const joined = tf.customGrad(() => ({
    value: onHost(name, x, sum(lengths), forward),
    gradFunc: (dy: tf.Tensor) => onHost(`${name} adjoint`, dy, x.shape[x.rank - 1], adjoint),
  }))(x);
  return lengths.length > 1 ? tf.split(joined, lengths, x.rank - 1) : [joined];
}
