// The plan's own text, with its tasks and criteria as cards and each finding beside its line.
import { type Block, parseBlocks } from '../../../plan/syntax/blocks.ts';
import { fieldPattern, normalizeKey } from '../../../plan/syntax/fields.ts';
import { isCheckboxItem } from '../../../plan/syntax/item.ts';
import type { PlanView } from '../../protocol.ts';
import { type Child, h } from '../dom.ts';
import { type Override, renderBlock, renderInline } from '../markdown.ts';
import { findingNote, keyLink } from '../parts.ts';

export function renderPlan({ text, tasks, criteria, summary }: PlanView): HTMLElement {
	const { blocks, lines } = parseBlocks(text);
	const items = [...tasks, ...criteria];
	const keyAt = new Map(items.map(({ key, line }) => [line, key]));
	const lineOf = new Map(items.map(({ key, line }) => [key, line]));
	const render = (block: Block, override: Override = checkboxes): HTMLElement => renderBlock(block, lines, override);

	const withLinks = (value: string): Child =>
		value.split(/([\s,]+)/).map((word) => {
			const line = lineOf.get(normalizeKey(word));
			return line === undefined ? word : keyLink(word, line);
		});

	const fields: Override = (block) => {
		const [first, ...rest] = block.children;
		const match = block.type === 'list_item' && first?.type === 'paragraph' && fieldPattern.exec(first.text);
		if (!match) return checkboxes(block);
		const [name = '', value] = [match[1]?.toLowerCase(), first.text.slice(match[0].length).trim()];
		const namesKeys = /^(after|dep|blocked|covers)/.test(name);
		return h(
			'li',
			{ class: 'field' },
			h('span', { class: 'field-name' }, `${name}: `),
			namesKeys ? withLinks(value) : renderInline(value),
			rest.map((child) => render(child)),
		);
	};

	function checkboxes(block: Block): HTMLElement | undefined {
		const [first, ...rest] = block.children;
		if (!first || !isCheckboxItem(block)) return undefined;
		const key = keyAt.get(block.line);
		const headline = first.text.slice(3).trim();
		if (key === undefined) {
			const box = first.text[1] === ' ' ? '☐ ' : '☑ ';
			return h(
				'li',
				{ class: 'checkbox' },
				[{ ...first, type: 'paragraph', text: box + headline }, ...rest].map((child) => render(child)),
			);
		}
		const title = headline.replace(new RegExp(`^(\\*\\*)?${key.replaceAll('.', '\\.')}[.:]?\\1[.:]?\\s+`, 'i'), '');
		return h(
			'li',
			{ class: 'item', 'data-key': key },
			h(
				'div',
				{ class: 'item-head' },
				h('p', {}, h('span', { class: 'key' }, key), ' ', h('span', { dir: 'auto' }, renderInline(title))),
				h('span', { class: 'badges aside' }),
			),
			rest.map((child) => render(child, fields)),
		);
	}

	const frontMatter = lines
		.slice(0, (blocks[0]?.line ?? lines.length + 1) - 1)
		.join('\n')
		.trim();
	const article = h(
		'article',
		{ class: 'document prose' },
		frontMatter !== '' && h('pre', { class: 'source', 'data-line': 1 }, frontMatter),
		blocks.map((block) => render(block)),
	);
	const header = article.querySelector('h1 + p');
	header?.classList.toggle('plan-header', /^(Mode|Created):/.test(header.textContent));
	const passages = passagesIn(article);
	for (const passage of passages) passage.tabIndex = -1;
	for (const finding of summary.findings) {
		const passage = passageAt(passages, finding.line);
		if (passage?.matches('li')) passage.append(findingNote(finding));
		else if (passage) (passage.closest('table') ?? passage).after(findingNote(finding));
		else article.prepend(findingNote(finding));
	}
	return article;
}

/** The blocks that one moves through and comments on. A card is one, with all that is in it. */
export function passagesIn(root: Element): HTMLElement[] {
	const all = root.querySelectorAll<HTMLElement>(':is(.item, p, pre, tr, h1, h2, h3, h4, h5, h6)[data-line]');
	return [...all].filter((element) => !element.parentElement?.closest('.item'));
}

/** The last passage that starts at or before a line. */
export function passageAt(passages: HTMLElement[], line: number): HTMLElement | undefined {
	let [low, high] = [0, passages.length];
	while (low < high) {
		const middle = (low + high) >> 1;
		if (Number(passages[middle]?.dataset.line) <= line) low = middle + 1;
		else high = middle;
	}
	return passages[low - 1];
}
