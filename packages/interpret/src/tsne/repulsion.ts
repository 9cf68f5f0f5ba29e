import { Arena, defineKernel, f32x4, v128 } from '@shm/compute';
import { Tree } from './tree.js';

/** A node stands for its points if it is no wider than this share of its distance. */
const THETA = 0.5;

/** Four points (`x` lanes, `y` lanes) against bodies (`x, y, mass`); writes their forces and kernel sums after them. */
const interact = /* @__PURE__ */ defineKernel((fn, points, body, end) => {
  const { add, sub, mul, div, multiplyAdd, broadcast, constant } = f32x4;
  const [x, y] = [0, 16].map((offset) => fn.vector(v128.load(points, offset)));
  const [forceX, forceY, total, one] = [0, 0, 0, 1].map((value) => fn.vector(constant(value)));
  fn.until(body, end, 12, () => {
    const [dx, dy] = [x, y].map((own, axis) => fn.vector(sub(own, broadcast(body, 4 * axis))));
    const kernel = fn.vector(div(one, multiplyAdd(dx, dx, multiplyAdd(dy, dy, one))));
    const weighted = fn.vector(mul(kernel, broadcast(body, 8)));
    const strength = fn.vector(mul(weighted, kernel));
    fn.set(total, add(total, weighted));
    fn.set(forceX, multiplyAdd(strength, dx, forceX));
    fn.set(forceY, multiplyAdd(strength, dy, forceY));
  });
  for (const [i, value] of [forceX, forceY, total].entries())
    fn.emit(v128.store(points, 32 + 16 * i, value));
});

/** Writes the bodies that act on the points of `leaf` from `at` on, and returns where they end. */
function listBodies(
  tree: Tree,
  positions: Float64Array,
  leaf: number,
  memory: Float32Array,
  at: number,
): number {
  const { geometry, first, end, next, order, size } = tree;
  for (let node = 0; node < size; ) {
    const x = geometry[6 * node];
    const y = geometry[6 * node + 1];
    const dx = Math.max(geometry[6 * leaf + 2] - x, x - geometry[6 * leaf + 3], 0);
    const dy = Math.max(geometry[6 * leaf + 4] - y, y - geometry[6 * leaf + 5], 0);
    const width = Math.max(
      geometry[6 * node + 3] - geometry[6 * node + 2],
      geometry[6 * node + 5] - geometry[6 * node + 4],
    );
    if (width * width <= THETA * THETA * (dx * dx + dy * dy)) {
      memory[at++] = x;
      memory[at++] = y;
      memory[at++] = end[node] - first[node];
      node = next[node];
      continue;
    }
    if (next[node] === node + 1) {
      for (let i = first[node]; i < end[node]; i++) {
        memory[at++] = positions[2 * order[i]];
        memory[at++] = positions[2 * order[i] + 1];
        memory[at++] = 1;
      }
    }
    node++;
  }
  return at;
}

/**
 * Barnes-Hut, with one walk of the tree for all the points of a leaf. The function returned writes
 * `Σⱼ qᵢⱼ² (yᵢ - yⱼ)` for the current positions and gives `Σ qᵢⱼ`, where `q = 1 / (1 + distance²)`.
 */
export function createRepulsion(positions: Float64Array): (forces: Float64Array) => number {
  const tree = new Tree(positions);
  const arena = new Arena('t-SNE');
  const [lanes, bodies] = [arena.allocate(80) / 4, arena.allocate(6 * positions.length) / 4];
  const [memory, run] = [arena.f32, arena.bind(interact)];
  const { order, first, end, next } = tree;
  return (forces) => {
    tree.rebuild();
    let total = 0;
    for (let leaf = 0; leaf < tree.size; leaf++) {
      if (next[leaf] !== leaf + 1) continue;
      const last = listBodies(tree, positions, leaf, memory, bodies);
      for (let i = first[leaf]; i < end[leaf]; i += 4) {
        const count = Math.min(4, end[leaf] - i);
        for (let lane = 0; lane < count; lane++) {
          memory[lanes + lane] = positions[2 * order[i + lane]];
          memory[lanes + 4 + lane] = positions[2 * order[i + lane] + 1];
        }
        run(4 * lanes, 4 * bodies, 4 * last);
        for (let lane = 0; lane < count; lane++) {
          forces[2 * order[i + lane]] = memory[lanes + 8 + lane];
          forces[2 * order[i + lane] + 1] = memory[lanes + 12 + lane];
          // A point is among its own bodies.
          total += memory[lanes + 16 + lane] - 1;
        }
      }
    }
    return Math.max(total, 1e-12);
  };
}
