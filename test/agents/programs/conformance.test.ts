import { describe } from 'vitest';
import { conformance } from '../support/conformance.js';

describe.each(['codex', 'gemini', 'opencode'])('%s', conformance);
