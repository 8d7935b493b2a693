import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import { api, ask } from '../api/client';
import { asFields, withField, type Fields } from '../api/json';
import { useMay, useMe } from '../api/session';
import type { Api } from '../api/types';
import { Drafts, pathOf, type Draft } from '../editor/drafts';
import { FormContext } from '../form/context';
import { Field } from '../form/Field';
import { Check, Input } from '../form/Labelled';
import { Dialog, FormDialog } from '../ui/Dialog';
import { words } from '../ui/format';
import { Loaded } from '../ui/states';
import { Text } from '../ui/Value';
import { patch } from '../yaml/patch';
import { read } from '../yaml/read';
import { schemaOfParam, templateQuery } from './params';

export function TemplateDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const query = useQuery(templateQuery(name));
  const mayEdit = useMay('edit');
  if (query.data && mayEdit) return <Choices template={query.data} onClose={onClose} />;
  return (
    <Dialog title={name} onClose={onClose}>
      <div className="stack body">
        <Loaded query={query}>{(template) => <About template={template} />}</Loaded>
      </div>
    </Dialog>
  );
}

function About({ template }: { template: Api['Package'] }): ReactNode {
  const documents = {
    'How it works': template.files['README.md'],
    'What it needs in the workspace file': template.files['agentforge.yaml'],
  };
  return (
    <>
      <p>{template.description}</p>
      {Object.entries(documents).map(
        ([title, text]) =>
          text && (
            <details key={title}>
              <summary>{title}</summary>
              <Text className="mono" text={text} />
            </details>
          ),
      )}
    </>
  );
}

/** A project also has tests and a read-me. A version needs only the files that its definition names. */
function draftOf(project: Api['Project'], name: string): Draft {
  const folder = project.path.replace(/[^/]*$/, '');
  const others = Object.entries(project.files).filter(([path]) => path !== project.path && path.startsWith(folder));
  const named = new Map<string, string>();
  const texts = [JSON.stringify(read(project.definition).value)];
  for (const text of texts) {
    for (const [path, content] of others.filter(([one]) => !named.has(one) && text.includes(one.replace(/.*\//, '')))) {
      named.set(path, content);
      texts.push(content);
    }
  }
  const valueOf = (path: string) => read(project.files[path] ?? '').value ?? undefined;
  return {
    source: {
      text: patch(project.definition, { ...asFields(read(project.definition).value), name }),
      files: Object.fromEntries([...named].map(([path, content]) => [path.slice(folder.length), content])),
    },
    example: {
      input: valueOf('input.json'),
      script: valueOf('script.yaml'),
      scope: project.scope,
      context: project.context as Fields | undefined,
    },
  };
}

function Choices({ template, onClose }: { template: Api['Package']; onClose: () => void }): ReactNode {
  const [, navigate] = useLocation();
  const drafts = new Drafts(useMe());
  const [name, setName] = useState(template.name);
  const [params, setParams] = useState<Fields>({});
  const [tools, setTools] = useState<string[]>([]);
  const make = async () => {
    const body = template.kind === 'workflow' ? {} : { name, params, optional_tools: tools };
    const project = await ask(
      api.POST('/templates/{name}/project', { params: { path: { name: template.name }, query: { version: template.version } }, body }),
    );
    return drafts.begin(draftOf(project, name));
  };
  return (
    <FormDialog
      title={template.name}
      action="Open in the editor"
      submit={make}
      onClose={onClose}
      onDone={(target) => navigate(pathOf(target))}
    >
      <About template={template} />
      <Input label="Name of your workflow" required value={name} onChange={setName} />
      <FormContext value={{ root: {}, isData: true }}>
        {template.params?.map((param) => (
          <Field
            key={param.name}
            label={param.label ?? words(param.name)}
            schema={schemaOfParam(param)}
            value={params[param.name] ?? (typeof param.default === 'object' ? (param.default ?? undefined) : undefined)}
            onChange={(value) => setParams(withField(params, param.name, value))}
          />
        ))}
      </FormContext>
      {template.optional_tools?.map((tool) => (
        <Check
          key={tool}
          label={`Give it the tool ${tool}`}
          checked={tools.includes(tool)}
          onChange={(on) => setTools(on ? [...tools, tool] : tools.filter((one) => one !== tool))}
        />
      ))}
    </FormDialog>
  );
}
