export * from './hold-out.js';
export * from './windows.js';
