const LEAF_POINTS = 24;

/**
 * A binary space partition of points `x0, y0, x1, y1, …`. Nodes are stored depth first, so a
 * node's first child follows it, and a leaf is a node whose `next` follows it.
 */
export class Tree {
  /** Point indices; each node owns `first[node]` to `end[node]`. */
  readonly order: Int32Array;
  readonly first: Int32Array;
  readonly end: Int32Array;
  /** The node after this one's subtree. */
  readonly next: Int32Array;
  /** For each node: its centre of mass, then the left, right, bottom and top of its points. */
  readonly geometry: Float64Array;
  size: number = 0;
  private readonly positions: Float64Array;

  constructor(positions: Float64Array) {
    this.positions = positions;
    this.order = new Int32Array(positions.length / 2).map((_, i) => i);
    [this.first, this.end, this.next] = [0, 1, 2].map(() => new Int32Array(positions.length));
    this.geometry = new Float64Array(6 * positions.length);
  }

  /** Follows the positions after they have moved. */
  rebuild(): void {
    this.size = 0;
    this.add(0, this.order.length);
  }

  private add(first: number, end: number): void {
    const { geometry } = this;
    const node = this.size++;
    this.first[node] = first;
    this.end[node] = end;
    this.measure(node, 0);
    this.measure(node, 1);
    if (end - first > LEAF_POINTS) {
      const at = 6 * node + 2;
      const axis = Number(geometry[at + 3] - geometry[at + 2] > geometry[at + 1] - geometry[at]);
      const middle = this.split(
        first,
        end,
        axis,
        (geometry[at + 2 * axis] + geometry[at + 2 * axis + 1]) / 2,
      );
      this.add(first, middle);
      this.add(middle, end);
    }
    this.next[node] = this.size;
  }

  private measure(node: number, axis: number): void {
    const { positions, order, geometry } = this;
    const end = this.end[node];
    let total = 0;
    let low = Infinity;
    let high = -Infinity;
    for (let i = this.first[node]; i < end; i++) {
      const value = positions[2 * order[i] + axis];
      total += value;
      if (value < low) low = value;
      if (value > high) high = value;
    }
    geometry[6 * node + axis] = total / (end - this.first[node]);
    geometry[6 * node + 2 + 2 * axis] = low;
    geometry[6 * node + 3 + 2 * axis] = high;
  }

  private split(first: number, end: number, axis: number, at: number): number {
    const { positions, order } = this;
    let middle = first;
    for (let i = first; i < end; i++) {
      const point = order[i];
      if (positions[2 * point + axis] >= at) continue;
      order[i] = order[middle];
      order[middle++] = point;
    }
    // Points that coincide can be parted anywhere.
    return middle === first || middle === end ? (first + end) >> 1 : middle;
  }
}
