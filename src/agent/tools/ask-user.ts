import { z } from 'zod';
import { defineSessionTool } from './tool';

const MAX_QUESTIONS = 3;
const MAX_CHOICES = 8;

/** Other agents' tools give a choice a label and a description, and models have learned that. */
const choiceSchema = z.preprocess((choice) => {
  const { data } = z
    .object({ label: z.string(), description: z.string().optional() })
    .safeParse(choice);
  return data ? [data.label, data.description].filter(Boolean).join(': ') : choice;
}, z.string().trim().min(1).max(500));

const questionSchema = z.object({
  question: z.string().trim().min(1).max(2000),
  choices: z.array(choiceSchema).max(MAX_CHOICES).default([]),
});

export const askUser = defineSessionTool({
  name: 'ask_user',
  keepsOrder: true,
  description: `Ask 1 to ${MAX_QUESTIONS} questions that only the user can settle. They pick a choice or type.`,
  schema: z.object({ questions: z.array(questionSchema).min(1).max(MAX_QUESTIONS) }),
  isOffered: ({ hasProject, role }) => hasProject && !role,
  act: ({ questions }, { id, turn }) => turn.ask(id, questions),
});
