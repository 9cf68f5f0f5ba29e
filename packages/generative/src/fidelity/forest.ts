import { argmax, type Matrix, type Random, range, rowsOf, transpose } from '@shm/core';

type Tree =
  | number
  | {
      readonly feature: number;
      readonly threshold: number;
      readonly below: Tree;
      readonly above: Tree;
    };

/** The rows by one feature, ascending, and each row's place among them. */
interface Order {
  readonly rows: readonly number[];
  readonly ranks: Int32Array;
}

function orderOf(column: Float64Array): Order {
  const rows = range(column.length).sort((a, b) => column[a] - column[b]);
  const ranks = new Int32Array(rows.length);
  for (const [rank, row] of rows.entries()) ranks[row] = rank;
  return { rows, ranks };
}

/** Sorting ranks needs no comparison function, and so runs natively. */
function sortRows(members: readonly number[], { rows, ranks }: Order): Int32Array {
  const sorted = new Int32Array(members.length);
  for (let i = 0; i < sorted.length; i++) sorted[i] = ranks[members[i]];
  sorted.sort();
  for (let i = 0; i < sorted.length; i++) sorted[i] = rows[sorted[i]];
  return sorted;
}

interface Grower {
  /** For each feature, once it has been drawn. */
  readonly orders: Order[];
  readonly columns: readonly Float64Array[];
  readonly classes: readonly number[];
  readonly classCount: number;
  readonly random: Random;
}

/** The threshold with the least Gini impurity, which is that with the most purity. */
function bestCut(
  { classes, columns, orders }: Grower,
  feature: number,
  rows: readonly number[],
  counts: Float64Array,
): { purity: number; threshold: number } {
  const column = columns[feature];
  orders[feature] ??= orderOf(column);
  const sorted = sortRows(rows, orders[feature]);
  const left = new Float64Array(counts.length);
  const best = { purity: 0, threshold: 0 };
  let leftSquares = 0;
  let rightSquares = counts.reduce((total, count) => total + count * count, 0);
  for (let i = 1; i < sorted.length; i++) {
    const k = classes[sorted[i - 1]];
    rightSquares -= 2 * (counts[k] - left[k]) - 1;
    leftSquares += 2 * left[k]++ + 1;
    const purity = leftSquares / i + rightSquares / (sorted.length - i);
    const middle = (column[sorted[i - 1]] + column[sorted[i]]) / 2;
    if (purity <= best.purity || !(middle < column[sorted[i]])) continue;
    best.purity = purity;
    best.threshold = middle;
  }
  return best;
}

function grow(grower: Grower, rows: readonly number[]): Tree {
  const { columns, classes, classCount, random } = grower;
  const counts = new Float64Array(classCount);
  for (const row of rows) counts[classes[row]]++;
  if (counts.includes(rows.length)) return argmax(counts);
  const cuts = range(Math.ceil(Math.sqrt(columns.length))).map(() => {
    const feature = random.integer(columns.length);
    return { feature, ...bestCut(grower, feature, rows, counts) };
  });
  const { feature, threshold, purity } = cuts[argmax(cuts.map((cut) => cut.purity))];
  if (purity === 0) return argmax(counts);
  const [below, above] = [true, false].map((side) =>
    grow(
      grower,
      rows.filter((row) => columns[feature][row] <= threshold === side),
    ),
  );
  return { feature, threshold, below, above };
}

/** Breiman's random forest, with √features drawn at each split. It gives the class of each row of `test`. */
export function forestVotes(
  train: Matrix,
  classes: readonly number[],
  test: Matrix,
  trees: number,
  random: Random,
): number[] {
  const grower = {
    columns: rowsOf(transpose(train)),
    orders: new Array(train.columns),
    classes,
    classCount: classes[argmax(classes)] + 1,
    random,
  };
  const forest = range(trees).map(() =>
    grow(
      grower,
      classes.map(() => random.integer(train.rows)),
    ),
  );
  return rowsOf(test).map((row) => {
    const votes = new Float64Array(grower.classCount);
    for (let node of forest) {
      while (typeof node !== 'number')
        node = row[node.feature] <= node.threshold ? node.below : node.above;
      votes[node]++;
    }
    return argmax(votes);
  });
}
