import { cases } from '../../harness/proof-cases/cases.js';
import { testCases } from './support.js';

testCases(cases.filter(({ language }) => language === 'JavaScript'));
