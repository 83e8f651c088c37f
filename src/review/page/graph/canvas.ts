// A drawing that can be dragged and zoomed, with a small map of the whole when it does not fit.
import { type Child, closest, fill, h, svg } from '../dom.ts';
import { type Layout, nodeSize } from './layout.ts';

const mapSize = { width: 200, height: 130 };

export class Canvas {
	readonly element: HTMLElement;
	private readonly stage = h('div', { class: 'stage' });
	private readonly extent = h('div', { class: 'extent' }, this.stage);
	private readonly scroller = h('div', { class: 'scroller' }, this.extent);
	private readonly frame = svg('rect', { class: 'frame' });
	private readonly map = svg('svg', { class: 'map', preserveAspectRatio: 'none', 'aria-hidden': 'true' });
	private size = { width: 1, height: 1 };
	private scale = 1;

	constructor() {
		const { scroller, map } = this;
		this.element = h('div', { class: 'canvas' }, scroller, map);
		scroller.addEventListener('scroll', () => this.moveFrame());
		new ResizeObserver(() => this.moveFrame()).observe(scroller);
		scroller.addEventListener('pointermove', ({ buttons, pointerType, movementX, movementY, target }) => {
			if (buttons === 1 && pointerType === 'mouse' && !closest(target, '.node'))
				scroller.scrollBy(-movementX, -movementY);
		});
		scroller.addEventListener('wheel', (event) => {
			if (!event.ctrlKey && !event.metaKey) return;
			event.preventDefault();
			this.zoomBy(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 150));
		});
		for (const type of ['pointerdown', 'pointermove'] as const) {
			map.addEventListener(type, ({ buttons, clientX, clientY }) => {
				const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(map.getScreenCTM()?.inverse());
				if (buttons === 1) this.centreOn(x, y);
			});
		}
	}

	/** `marks` gives each task's attributes on the map. */
	draw({ width, height, nodes }: Layout, content: Child, marks: (key: string) => Record<string, string>): void {
		this.size = { width, height };
		fill(this.stage, content);
		const shrink = Math.min(mapSize.width / width, mapSize.height / height);
		this.map.setAttribute('viewBox', `0 0 ${width} ${height}`);
		Object.assign(this.map.style, { width: `${width * shrink}px`, height: `${height * shrink}px` });
		fill(
			this.map,
			[...nodes].map(([key, corner]) => svg('rect', { ...corner, ...nodeSize, ...marks(key) })),
			this.frame,
		);
		this.setScale(this.scale);
	}

	/** Shows the whole drawing, or as much as a scale of `least` allows. */
	fit(least = 0): void {
		const { offsetWidth, offsetHeight } = this.scroller;
		this.setScale(
			Math.max(least, Math.min(1, (offsetWidth - 2) / this.size.width, (offsetHeight - 2) / this.size.height)),
		);
	}

	zoomBy(factor: number): void {
		const { x, y, width, height } = this.visible();
		this.setScale(Math.max(0.05, Math.min(1.6, this.scale * factor)));
		this.centreOn(Math.min(x + width / 2, this.size.width / 2 + x), Math.min(y + height / 2, this.size.height / 2 + y));
	}

	/** Brings a task to the middle, large enough to read. */
	reveal({ x, y }: { x: number; y: number }): void {
		if (this.scale < 0.7) this.setScale(0.9);
		this.centreOn(x + nodeSize.width / 2, y + nodeSize.height / 2);
	}

	private centreOn(x: number, y: number): void {
		const { scroller, scale } = this;
		scroller.scrollTo(x * scale - scroller.clientWidth / 2, y * scale - scroller.clientHeight / 2);
	}

	private setScale(scale: number): void {
		this.scale = scale;
		this.stage.style.transform = `scale(${scale})`;
		this.stage.classList.toggle('far', scale < 0.5);
		Object.assign(this.extent.style, {
			width: `${this.size.width * scale}px`,
			height: `${this.size.height * scale}px`,
		});
		this.moveFrame();
	}

	private visible(): { x: number; y: number; width: number; height: number } {
		const { scroller, scale } = this;
		const [x, y] = [scroller.scrollLeft / scale, scroller.scrollTop / scale];
		return { x, y, width: scroller.clientWidth / scale, height: scroller.clientHeight / scale };
	}

	private moveFrame(): void {
		const visible = this.visible();
		for (const [name, value] of Object.entries(visible)) this.frame.setAttribute(name, String(value));
		this.map.classList.toggle(
			'unneeded',
			visible.width * 1.2 > this.size.width && visible.height * 1.2 > this.size.height,
		);
	}
}
