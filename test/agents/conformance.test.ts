import { describe } from 'vitest';
import { conformance } from './support/conformance.js';

describe.each(['claude', 'openai', 'responses', 'anthropic'])('%s', conformance);
