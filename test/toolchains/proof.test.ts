import { cases } from '../../harness/proof-cases/cases.js';
import { testCases } from '../proof/support.js';

testCases(cases.filter(({ language }) => language === 'Python'));
