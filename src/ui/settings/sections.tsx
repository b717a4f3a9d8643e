import {
  Bot,
  Brain,
  Coins,
  GitBranch,
  Globe,
  GraduationCap,
  Plug,
  Repeat,
  ShieldCheck,
  SlidersHorizontal,
  Webhook,
  Wrench,
  type LucideIcon,
} from 'lucide-react';
import type { ComponentType, ReactNode } from 'react';
import { gitFaultOf } from '../git/git-draft';
import { GitSection } from '../git/GitSection';
import { isBlank, modelFault } from '../models/model-draft';
import { HooksSection, hooksFault } from '../hooks/HooksSection';
import { McpSection } from '../tools/McpSection';
import { ToolsSection } from '../tools/ToolsSection';
import { webFaultOf } from '../web/web-draft';
import { WebSection } from '../web/WebSection';
import { capFault } from './cap-draft';
import { MemorySection } from './MemorySection';
import { ModelSection } from './ModelSection';
import { rulesFault, RulesSection } from './RulesSection';
import { turnsFault, type SectionProps, type SettingsDraft } from './settings-draft';
import { SkillsSection } from './SkillsSection';
import { SpendingSection } from './SpendingSection';
import { TurnsSection } from './TurnsSection';
import { WorkspaceSection } from './WorkspaceSection';

export interface SettingsSection {
  /** Its name in the side navigation. */
  readonly name: string;
  readonly icon: LucideIcon;
  readonly Fields: ComponentType<SectionProps>;
  /** Why its fields cannot be saved, if they cannot. */
  readonly faultOf?: (draft: SettingsDraft) => string | null;
}

/** The sections of Settings, in order. */
export const SECTIONS: readonly SettingsSection[] = [
  {
    name: 'Model',
    icon: Bot,
    Fields: ModelSection,
    faultOf: ({ model }) => (isBlank(model) ? null : modelFault(model)),
  },
  { name: 'Workspace', icon: SlidersHorizontal, Fields: WorkspaceSection },
  { name: 'Turns', icon: Repeat, Fields: TurnsSection, faultOf: ({ turns }) => turnsFault(turns) },
  { name: 'Spending', icon: Coins, Fields: SpendingSection, faultOf: ({ cap }) => capFault(cap) },
  {
    name: 'Rules',
    icon: ShieldCheck,
    Fields: RulesSection,
    faultOf: ({ rules }) => rulesFault(rules),
  },
  { name: 'Hooks', icon: Webhook, Fields: HooksSection, faultOf: ({ hooks }) => hooksFault(hooks) },
  { name: 'Git', icon: GitBranch, Fields: GitFields, faultOf: ({ git }) => gitFaultOf(git) },
  { name: 'Memory', icon: Brain, Fields: MemorySection },
  { name: 'Skills', icon: GraduationCap, Fields: SkillsSection },
  {
    name: 'Web and services',
    icon: Globe,
    Fields: WebSection,
    faultOf: ({ web }) => webFaultOf(web),
  },
  { name: 'MCP servers', icon: Plug, Fields: McpSection },
  { name: 'Tools', icon: Wrench, Fields: ToolsSection },
];

function GitFields({ draft, onChange }: SectionProps): ReactNode {
  return <GitSection draft={draft.git} onChange={(git) => onChange({ git })} />;
}
