export * from './conditions/index.js';
export type { ReadOptions } from './contents.js';
export {
  encodeCsv,
  encodeMat,
  encodeNpy,
  encodeNpz,
  encodeTable,
  type Writable,
  type Writables,
} from './formats/write.js';
export { decodeModel, encodeModel, MODEL_FORMAT_VERSION } from './model-file.js';
export { parseArrays, parseRecords } from './parse.js';
export { parseSheet, type SheetColumn, type SheetRow } from './sheet.js';
export type { Axis, RecordsReadOptions } from './to-records.js';
