export { type AlignOptions, withConditions } from './align.js';
export type { DateOrder } from './dates.js';
export { type ConditionLog, type ConditionOptions, parseConditions } from './log.js';
export { type ClockOptions, parseTimes } from './times.js';
