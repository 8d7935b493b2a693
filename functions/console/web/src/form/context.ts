import { createContext } from 'react';
import type { Fields } from '../api/json';
import type { Schema } from './schema';

export interface FormSettings {
  /** What references are looked up in. */
  root: Schema;
  /** Set for a value that is sent as JSON, such as a run's input. Otherwise the form is of one of our YAML files. */
  isData?: boolean;
  /** Set while a value is edited rather than made: a text or a list that is emptied then stays, as an empty one. */
  keepsEmpty?: boolean;
  /** The keys of an object that are shown before they are set. The others are offered in a list. */
  featured?: (schema: Schema, value: Fields) => string[] | undefined;
  nodeIds?: string[];
  /** What an expression may read here, such as input.text. */
  references?: string[];
}

export const FormContext = createContext<FormSettings>({ root: {} });

export interface ControlProps<T = unknown> {
  id?: string;
  label: string;
  schema: Schema;
  value: T | undefined;
  /** Undefined leaves the key out. */
  onChange: (value: unknown) => void;
  required?: boolean;
}
