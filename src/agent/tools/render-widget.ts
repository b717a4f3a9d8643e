import { widgetSchema } from '../../session/content/widget';
import { defineSessionTool } from './tool';

/** The page draws it from the call's own arguments, so the log holds nothing more. */
export const renderWidget = defineSessionTool({
  name: 'render_widget',
  description: 'Show the user a table, chart (column 1 is x) or form.',
  isOffered: ({ hasProject, role }) => hasProject && !role,
  schema: widgetSchema,
  act: ({ type }) =>
    type === 'form'
      ? "The form is shown. End your turn: the answers come as the user's next message."
      : 'It is shown. Do not repeat its data.',
});
