// What the checker knows of the language's own library and of a few packages. It is looser than
// the real declarations, and a call is never held to the number of parameters here. A type with an
// index signature has further members; the others list them all.

declare class Promise<T> {
  constructor(start: (resolve: (value?: T | Promise<T>) => void, reject: any) => void);
  static all(values: any): Promise<any>;
  static resolve<T>(value: T): Promise<Awaited<T>>;
  then<U>(done: (value: T) => U): Promise<Awaited<U>>;
  then(done: (value: T) => any, failed: any): Promise<any>;
  catch(failed?: any): Promise<any>;
  finally(ended?: any): Promise<T>;
}

type ReadonlyArray<T> = Array<T>;
interface Array<T> {
  length: number;
  at(index: number): T;
  every(test: (item: T, index: number, all: T[]) => any, self?: any): this is any;
  filter(test: (item: T, index: number, all: T[]) => any, self?: any): SubtypeOf<T>[];
  find(test: (item: T, index: number, all: T[]) => any, self?: any): SubtypeOf<T>;
  findIndex(test: (item: T, index: number, all: T[]) => any, self?: any): number;
  findLast(test: (item: T, index: number, all: T[]) => any, self?: any): SubtypeOf<T>;
  findLastIndex(test: (item: T, index: number, all: T[]) => any, self?: any): number;
  flatMap(change: (item: T, index: number, all: T[]) => any, self?: any): any[];
  forEach(visit: (item: T, index: number, all: T[]) => any, self?: any): void;
  join(separator?: string): string;
  map<U>(change: (item: T, index: number, all: T[]) => U, self?: any): U[];
  pop(): T;
  push(...items: T[]): number;
  reduce<U>(step: (sum: U, item: T, index: number, all: T[]) => any, first?: U): U;
  reverse(): T[];
  shift(): T;
  slice(start?: number, end?: number): T[];
  some(test: (item: T, index: number, all: T[]) => any, self?: any): boolean;
  sort(compare?: (one: T, other: T) => any): T[];
  toSorted(compare?: (one: T, other: T) => any): T[];
  unshift(...items: T[]): number;
  concat; copyWithin; entries; fill; flat; includes; indexOf; keys; lastIndexOf; reduceRight;
  splice; toReversed; toSpliced; values; with;
}

type ReadonlyMap<K, V> = Map<K, V>;
declare class Map<K, V> {
  [name: string]: any;
  constructor(entries?: any);
  forEach(visit: (value: V, key: K, all: any) => any): void;
  get(key: K): V;
  set(key: K, value: V): any;
}
type ReadonlySet<T> = Set<T>;
declare class Set<T> {
  [name: string]: any;
  constructor(items?: any);
  add(item: T): any;
  forEach(visit: (item: T, again: T, all: any) => any): void;
}

interface String {
  length: number;
  endsWith(end: string, at?: number): boolean;
  includes(part: string, from?: number): boolean;
  replace(pattern: any, by: string | ((...found: any[]) => string)): string;
  replaceAll(pattern: any, by: string | ((...found: any[]) => string)): string;
  slice(start?: number, end?: number): string;
  startsWith(start: string, at?: number): boolean;
  toLowerCase(): string;
  toUpperCase(): string;
  trim(): string;
  anchor; at; big; blink; bold; charAt; charCodeAt; codePointAt; concat; fixed; fontcolor; fontsize;
  indexOf; isWellFormed; italics; lastIndexOf; link; localeCompare; match; matchAll; normalize;
  padEnd; padStart; repeat; search; small; split; strike; sub; substr; substring; sup;
  toLocaleLowerCase; toLocaleUpperCase; toWellFormed; trimEnd; trimLeft; trimRight; trimStart;
}
interface Number { toExponential; toFixed; toPrecision }
interface Boolean { valueOf }

declare namespace Object {
  function entries(object: any): any[];
  function keys(object: any): string[];
  function values(object: any): any[];
}
declare namespace JSON {
  function stringify(...value: any[]): string;
}

declare class Error {
  constructor(...details: any[]);
  cause?; message: string; name: string; stack?: string;
}

// Of these it matters that neither a promise nor an object literal is one.
interface ArrayBuffer { [name: string]: any }
interface Blob { [name: string]: any }
interface Date { [name: string]: any }
interface FormData { [name: string]: any }
interface Function { (...given: any[]): any; [name: string]: any }
interface Headers { [name: string]: any; append(name: string, value: string): void; set(name: string, value: string): void }
interface RegExp { [name: string]: any }
interface Request { [name: string]: any }
interface Response { [name: string]: any }
interface Uint8Array { [name: string]: any }
interface URL { [name: string]: any }
interface URLSearchParams { [name: string]: any }

declare namespace React {
  type FunctionComponent<P = {}> = FC<P>;
  interface FC<P = {}> { (props: P, context?: any): any; [name: string]: any }
  type PropsWithChildren<P = unknown> = P & { children?: any };
  interface Context<T> { (props: { value: T }): any; Provider: FC<{ value: T }>; [name: string]: any }
  class Component<P = any> { [name: string]: any; constructor(...given: any[]); props: P }

  function createContext<T>(value: T): Context<T>;
  function forwardRef<R, P>(render: (props: P, ref: any) => any): FC<P>;
  function memo<T>(component: T, areEqual?: any): T;
  function useCallback<T>(callback: T, inputs?: any): T;
  function useContext<T>(context: Context<T>): T;
  function useMemo<T>(make: () => T, inputs?: any): T;
  function useRef<T>(initial?: any): { current: T };
  function useState<S>(initial?: S | (() => S)): [S, (next: S | ((last: S) => S)) => void];
}

declare namespace ReactQuery {
  interface Mutation<V> {
    [name: string]: any;
    mutate(variables?: V, options?: any): void;
    mutateAsync(variables?: V, options?: any): Promise<any>;
  }
  function useMutation<D, E, V>(options: { [name: string]: any; mutationFn: (variables: V) => any }): Mutation<V>;
}

// Of a schema's type only the keys are known, and not which of them are required.
declare namespace Zod {
  interface ZodObject<S> {
    [name: string]: any;
    keys: { [K in keyof S]?: any };
    refine(...check: any[]): this;
    superRefine(...check: any[]): this;
  }
  type infer<T> = T["keys"];
  function object<S>(shape: S, options?: any): ZodObject<S>;
}
