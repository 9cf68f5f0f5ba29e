#!/usr/bin/env node
import '../dist/node/worker.js';
