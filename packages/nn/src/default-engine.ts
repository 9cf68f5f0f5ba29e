export { eagerEngine as defaultEngine } from './eager.js';
