export { type Seasons, type SeasonsOptions, simulateSeasons } from './simulate.js';
