import { expect, test } from 'vitest';
import { decodeText } from '../../src/system/encoding.ts';

const text = '# Café “€”\r\n';
const wide = (from) => Buffer.from(from, 'utf16le');

test.each([
	['UTF-8', Buffer.from(text), text],
	['UTF-8 with a BOM', Buffer.from(`\uFEFF${text}`), text],
	['UTF-16 LE', wide(text), text],
	['UTF-16 BE', wide(text).swap16(), text],
	['UTF-16 LE with a BOM', wide(`\uFEFF${text}`), text],
	['UTF-16 BE with a BOM', wide(`\uFEFF${text}`).swap16(), text],
	['Windows-1252', Buffer.from('# Caf\xe9 \x93\x80\x94\r\n', 'latin1'), text],
	['half of a character, which the database could not hold', wide('#\ud83d'), '#\uFFFD'],
	['nothing', Buffer.alloc(0), ''],
])('%s is read', (_name, bytes, expected) => {
	expect(decodeText(bytes)).toBe(expected);
});
