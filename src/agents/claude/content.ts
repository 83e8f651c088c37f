// Not the SDK's types: the SDK is bundled, so the published declarations cannot name it.
export interface ImageBlock {
	type: 'image';
	source: { type: 'base64'; media_type: string; data: string };
}

export type ContentBlock = ImageBlock | { type: 'text'; text: string };
