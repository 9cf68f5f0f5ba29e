import type { ShmError } from '@shm/core';

const ADVICE = /\b(give|set|with) (sampleRate|axes|variable|channels|decimal|delimiter|healthy)\b/g;

/** The library's message, with its options spelled as this program's flags. */
export function explain({ message }: ShmError): string {
  return message.replace(
    ADVICE,
    (_, verb: string, option: string) => `${verb} --${option.replace('R', '-r')}`,
  );
}
