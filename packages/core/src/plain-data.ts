/** What a model file can hold: JSON values and float arrays, and nothing that runs. */
export type PlainData =
  | string
  | number
  | boolean
  | null
  | undefined
  | Float32Array
  | Float64Array
  | readonly PlainData[]
  | { readonly [key: string]: PlainData };

/** A fitted part as it is saved: `kind` says which code can bring `state` back to life. */
export type Saved = { readonly kind: string; readonly state: PlainData };
