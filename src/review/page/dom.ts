// Elements are built one by one and strings become text nodes, so nothing in a plan is ever parsed as HTML.
export type Child = Node | string | false | null | undefined | readonly Child[];

type Attributes = Record<string, string | number | boolean | null | undefined>;

export function h<Tag extends keyof HTMLElementTagNameMap>(
	tag: Tag,
	attributes: Attributes = {},
	...children: Child[]
): HTMLElementTagNameMap[Tag] {
	return fill(withAttributes(document.createElement(tag), attributes), children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
	tag: Tag,
	attributes: Attributes,
	...children: Child[]
): SVGElementTagNameMap[Tag] {
	return fill(withAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes), children);
}

export function button(attributes: Attributes, onClick: () => unknown, ...children: Child[]): HTMLButtonElement {
	const element = h('button', { type: 'button', ...attributes }, children);
	element.addEventListener('click', () => void onClick());
	return element;
}

/** Replaces what is in an element. */
export function fill<Parent extends Element>(parent: Parent, ...children: Child[]): Parent {
	const add = (child: Child): void => {
		if (typeof child === 'string' || child instanceof Node) parent.append(child);
		else if (child) for (const inner of child) add(inner);
	};
	parent.replaceChildren();
	add(children);
	return parent;
}

export function closest(target: EventTarget | null, selector: string): HTMLElement | null {
	const element = target instanceof Element ? target : target instanceof Node ? target.parentElement : null;
	return element?.closest<HTMLElement>(selector) ?? null;
}

/** Whether the key belongs to an input method. Safari ends the composition first, and only this code tells. */
export function isComposing(event: KeyboardEvent): boolean {
	return event.isComposing || event.keyCode === 229;
}

function withAttributes<Target extends Element>(element: Target, attributes: Attributes): Target {
	for (const [name, value] of Object.entries(attributes)) {
		if (value === true) element.setAttribute(name, '');
		else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
	}
	return element;
}
