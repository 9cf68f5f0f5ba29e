import { writeAtomically } from '@shm/io/node';

/** Prints rows as a Markdown table. */
export function printTable(columns: readonly string[], rows: readonly (readonly string[])[]): void {
  const widths = columns.map((_, c) => Math.max(...[columns, ...rows].map((row) => row[c].length)));
  for (const row of [columns, widths.map((width) => '-'.repeat(width)), ...rows]) {
    console.log(`| ${row.map((cell, c) => cell.padEnd(widths[c])).join(' | ')} |`);
  }
}

export async function writeJson(path: string | undefined, rows: unknown): Promise<void> {
  if (path) await writeAtomically(path, `${JSON.stringify(rows, null, 2)}\n`);
}

/** Exports under the names that the command line uses: `cnnStep` as `cnn-step`. */
export function byName<T>(exports: Readonly<Record<string, T>>): Record<string, T> {
  return Object.fromEntries(
    Object.entries(exports).map(([name, value]) => [
      name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`),
      value,
    ]),
  );
}
