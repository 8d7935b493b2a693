import type { components } from './schema';

/** The API's bodies, by their names in the OpenAPI document. */
export type Api = components['schemas'];

export type Run = Api['View'];
export type Step = Api['StepView'];
export type Wait = Api['WaitView'];
export type Finding = Api['Finding'];
export type RunEvent = Api['Event'];
export type Role = Api['Me']['role'];

/** A definition with the texts of the files that it names. */
export interface Source {
  text: string;
  files: Record<string, string>;
}
