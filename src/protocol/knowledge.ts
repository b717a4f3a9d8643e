// What the agent knows beyond one conversation, as the page sees it: memory and skills.
import { z } from 'zod';
import type { PickedFile } from '../archive/folder';

/** One thing remembered. A stored format: add to it, or raise `version`. */
export const noteSchema = z.object({
  version: z.literal(1),
  id: z.string(),
  /** A fact is recalled on request. Orders and the whiteboard go with every request. */
  kind: z.enum(['fact', 'order', 'whiteboard']),
  scope: z.enum(['project', 'all']),
  text: z.string(),
  time: z.number(),
});

export type Note = Readonly<z.infer<typeof noteSchema>>;

/** It takes the place of the note with its `id`, if there is one. */
export type NoteDraft = Pick<Note, 'id' | 'kind' | 'scope' | 'text'>;

/** Short enough for a model to copy. A project has one whiteboard. */
export function newNoteId(kind: Note['kind']): string {
  return kind === 'whiteboard' ? kind : crypto.randomUUID().slice(0, 8);
}

export interface Skill {
  readonly name: string;
  readonly description: string;
  /** Where the project holds it. `null` for one imported for all projects. */
  readonly folder: string | null;
}

export interface Optimized {
  readonly critique: string;
  readonly rewrite: string;
}

export interface KnowledgeCommands {
  /** Those of the open project and those for all projects, oldest first. */
  listNotes(): Promise<Note[]>;
  /** Checks all of the drafts before it changes anything. */
  changeNotes(saved: readonly NoteDraft[], deletedIds: readonly string[]): Promise<void>;

  /** The project's, then the imported. Of two with one name, the first is used. */
  listSkills(): Promise<Skill[]>;
  /** Takes a `SKILL.md`, a zip or a folder's files. Resolves with the names of the skills in it. */
  importSkills(files: readonly PickedFile[]): Promise<string[]>;
  deleteSkill(name: string): Promise<void>;

  /** Resolves with `null` if it is cancelled, or if a later one takes its place. */
  optimizePrompt(prompt: string): Promise<Optimized | null>;
  cancelOptimizing(): Promise<void>;

  /** Answers a side question. Resolves with `null` if it is cancelled, or if a later one takes its place. */
  askAside(question: string): Promise<string | null>;
  cancelAside(): Promise<void>;
}

export const isSkillFile = (path: string): boolean => path.toUpperCase() === 'SKILL.MD';
