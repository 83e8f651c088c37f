// An image is known by its first bytes, as the APIs refuse one whose type is misnamed.
const starts = [
	['image/png', /^\x89PNG/],
	['image/jpeg', /^\xff\xd8\xff/],
	['image/gif', /^GIF8[79]a/],
	['image/webp', /^RIFF[^]{4}WEBP/],
] as const;

export type ImageType = (typeof starts)[number][0];

/** The APIs take 5 MB once it is in base64. */
export const maxImageBytes = 3_750_000;

export function imageTypeOf(bytes: Buffer): ImageType | undefined {
	return starts.find(([, start]) => start.test(bytes.toString('latin1', 0, 12)))?.[0];
}

export function extensionOf(type: ImageType): string {
	return type.replace('image/', '.');
}
