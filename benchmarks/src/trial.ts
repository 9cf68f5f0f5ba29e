import { spadaTrial } from '@shm/monitor';
import { simulatePlate } from '@shm/sim';

// The trial file of the search benchmark, with the sizes of the SPADA paper's plate.
export default spadaTrial({
  source: simulatePlate({ temperature: 0 }),
  target: { records: simulatePlate({ temperature: 60, recordings: 15 }).records },
});
