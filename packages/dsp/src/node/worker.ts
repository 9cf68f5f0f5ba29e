import { type Parcel, unpackRecords } from '@shm/compute/node';
import type { Matrix } from '@shm/core';
import {
  createScattering,
  type Scattering,
  type ScatteringFeatureOptions,
  type ScatteringOptions,
} from '../scattering/scattering.js';

// A thread serves one call.
let scattering: Scattering | undefined;

export default function scatter(
  parcel: Parcel,
  settings: ScatteringOptions & ScatteringFeatureOptions,
): Matrix {
  scattering ??= createScattering(settings);
  return scattering.features(unpackRecords(parcel), settings);
}
