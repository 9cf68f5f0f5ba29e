import { groupBy } from '@shm/core';
import { parseSheet } from '@shm/io';
import { parseFile } from '@shm/io/node';
import { firstSpelling, invalid, listedPath } from 'example-common/node';

/** A recording that the sheet lists. */
export interface Entry {
  readonly line: number;
  readonly path: string;
  readonly label: string | null;
  readonly condition: string;
}

const COLUMNS = {
  file: { aliases: ['file name', 'path', 'file path', 'recording'] },
  label: { aliases: ['state', 'class'] },
  condition: { aliases: ['domain'], optional: true },
};
const NO_LABEL = /^(|\?|-|#?n\/?a|null|nan|unknown|unlabell?ed)$/i;

/** `Healthy` and `healthy ` are one name, and so are `20` and `20,0`. */
function keyOf(name: string): string {
  const text = name.toLowerCase().replace(/\s+/g, ' ').replace('−', '-');
  return text.replace(/^([-+]?\d+)[.,]0+$/, '$1').replace(/(?<=\d),(?=\d)/, '.');
}

/** The one of `names` that the user means by `name`. */
export function findName(option: string, name: string, names: readonly (string | null)[]): string {
  const known = [...new Set(names)].filter((other) => other !== null);
  const found = known.find((other) => keyOf(other) === keyOf(name));
  if (found !== undefined) return found;
  throw invalid(`${option} ${name} is not in the sheet, which has: ${known.join(', ')}`);
}

export function readSheet(sheet: string): Promise<Entry[]> {
  return parseFile(sheet, (bytes) => {
    const rows = parseSheet(bytes, COLUMNS);
    const [labelOf, conditionOf] = (['label', 'condition'] as const).map((column) =>
      firstSpelling(
        rows.map(({ cells }) => cells[column]),
        keyOf,
      ),
    );
    const hasConditions = rows.some(({ cells }) => cells.condition);
    const entries = rows.map(({ line, cells }) => {
      if (!cells.file) throw invalid(`line ${line} names no file`);
      if (hasConditions && !cells.condition) throw invalid(`line ${line} has no condition`);
      const path = listedPath(sheet, cells.file);
      return {
        line,
        path,
        label: NO_LABEL.test(cells.label) ? null : labelOf(cells.label),
        condition: conditionOf(cells.condition),
      };
    });
    const repeated = [...groupBy(entries, ({ path }) => path).values()].find(
      (same) => same.length > 1,
    );
    if (repeated)
      throw invalid(
        `lines ${repeated[0].line} and ${repeated[1].line} list the same file; remove one`,
      );
    if (!entries.some(({ label }) => label !== null)) throw invalid('it lists no labelled file');
    return entries;
  });
}

/** The sheet's rows of the source and of the new condition. */
export function chooseConditions(
  entries: readonly Entry[],
  options: { readonly source?: string; readonly target?: string },
): Record<'source' | 'target', Entry[]> {
  const conditions = groupBy(entries, ({ condition }) => condition);
  const names = [...conditions.keys()];
  const labelled = (name: string): number =>
    conditions.get(name)?.filter(({ label }) => label !== null).length ?? 0;
  const asked =
    options.target === undefined ? undefined : findName('--target', options.target, names);
  const [likeliest] = names
    .filter((name) => name !== asked)
    .sort((a, b) => labelled(b) - labelled(a));
  const source =
    options.source === undefined ? likeliest : findName('--source', options.source, names);
  if (source === undefined || source === asked)
    throw invalid('--source and --target must be different conditions');
  const others = names.filter((name) => name !== source);
  if (asked === undefined && others.length > 1)
    throw invalid(
      `the sheet has several conditions besides ${source} (${others.join(', ')}); choose one with --target`,
    );
  const sourceRows = conditions.get(source) ?? [];
  const unlabelled = sourceRows.find(({ label }) => label === null);
  if (unlabelled)
    throw invalid(`line ${unlabelled.line} is in the source condition but has no label`);
  return { source: sourceRows, target: conditions.get(asked ?? others[0]) ?? [] };
}
