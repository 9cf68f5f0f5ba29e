import type { Label } from './labels.js';
import { range } from './lists.js';
import type { RecordData, Records } from './records.js';

// Windows of unnamed records number their recordings from 0, so those of two files would pass for one
// when joined. Each number stands for a token, which tells them apart.
const tokensOfData = new WeakMap<RecordData, readonly object[]>();
const tokensOfNumbers = new WeakMap<readonly Label[], readonly object[]>();

function remember<R extends Records>(records: R, tokens: readonly object[] | undefined): R {
  if (tokens && records.recording) tokensOfNumbers.set(records.recording, tokens);
  return records;
}

/** Notes that `result`, made from `source`, has its recordings, or has one for each of its records. */
export function inheritOrigins<R extends Records>(result: R, { data, recording }: Records): R {
  if (recording) return remember(result, tokensOfNumbers.get(recording));
  if (result.recording && !tokensOfData.has(data))
    tokensOfData.set(
      data,
      range(data.shape[0]).map(() => ({})),
    );
  return remember(result, tokensOfData.get(data));
}

/** Calls `join` with the recordings of all the sets. Those that were numbered for want of a name stay distinct. */
export function joinRecordings(
  lists: readonly (readonly Label[])[],
  join: (recording: Label[]) => Records,
): Records {
  const known = lists.map((list) => tokensOfNumbers.get(list) ?? []);
  if (known.some(({ length }) => length === 0)) return join(lists.flat());
  const tokens = [...new Set([...new Set(known)].flat())];
  const numbers = new Map(tokens.map((token, number) => [token, number]));
  return remember(
    join(
      lists.flatMap((list, i) => list.map((own) => numbers.get(known[i][own as number]) as number)),
    ),
    tokens,
  );
}
