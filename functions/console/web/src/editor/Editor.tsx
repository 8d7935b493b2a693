import { MousePointerClick } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import { findingsOf, mainFile } from '../api/client';
import { useMay } from '../api/session';
import type { Finding, Source } from '../api/types';
import { Canvas, type Editing } from '../canvas/Canvas';
import type { Point, Positions } from '../canvas/graph';
import type { Schema } from '../form/schema';
import { Title } from '../ui/layout';
import { SourceEditor, type Place } from '../ui/SourceEditor';
import { Empty, Failure, Notice } from '../ui/states';
import { Tabs } from '../ui/Tabs';
import { read } from '../yaml/read';
import { AslPanel } from './AslPanel';
import { AuditPanel } from './AuditPanel';
import { BuilderPanel } from './BuilderPanel';
import { EndpointPanel } from './EndpointPanel';
import { FindingsDrawer } from './FindingsDrawer';
import { ForkNotice } from './ForkNotice';
import { NodeSettings, WorkflowSettings } from './Settings';
import { starterOf } from './nodeTypes';
import { Palette } from './Palette';
import { Toolbar } from './Toolbar';
import { useDefinition } from './useDefinition';
import { useFindings } from './useFindings';
import { nameOf, useWork, type Opened } from './useWork';
import { VersionsPanel } from './VersionsPanel';

const panels = { settings: 'Settings', audit: 'Audit', versions: 'Versions', endpoint: 'Endpoint', asl: 'ASL', builder: 'Builder' };
type Panel = keyof typeof panels;

export function Editor({ opened, schema, onNamed }: { opened: Opened; schema: Schema; onNamed: (name: string) => void }): ReactNode {
  const mayEdit = useMay('edit');
  const [query] = useSearchParams();
  const work = useWork(opened, onNamed);
  const { definition, graph, locked } = useDefinition(work, schema);
  const [chosen, setChosen] = useState(query.get('from') ?? undefined);
  const [panel, setPanel] = useState<Panel>(query.has('builder') ? 'builder' : 'settings');
  const [showsYaml, setShowsYaml] = useState(locked !== undefined);
  const [place, setPlace] = useState<Place>();
  // A graph that is half drawn is full of errors, so a new one is not validated until that is asked for.
  const [validates, setValidates] = useState(opened.saved !== undefined);
  const [showsFindings, setShowsFindings] = useState(false);
  const [refusal, setRefusal] = useState<{ of: Source; error: Error }>();
  const verdict = useFindings(work.source, validates && mayEdit);

  const refused = refusal?.of === work.source ? refusal.error : null;
  const findings = findingsOf(refused).length > 0 ? findingsOf(refused) : verdict.findings;
  const pinned = Map.groupBy(findings ?? [], (finding) => finding.node);
  const count = (id: string, severity: Finding['severity']) => pinned.get(id)?.filter((finding) => finding.severity === severity).length;
  const nodes = graph.nodes.map((node) => ({ ...node, errors: count(node.id, 'error'), warnings: count(node.id, 'warning') }));
  const selected = graph.nodes.find((node) => node.id === chosen)?.id;
  const changeable = mayEdit && !locked;

  const select = (id: string | undefined) => {
    setChosen(id);
    if (id === undefined) return;
    setPanel('settings');
    const line = read(work.source.text).lineOf(['nodes', id]);
    if (line) setPlace({ file: mainFile, line });
  };
  const goTo = ({ node, file, line }: Finding) => {
    if (node) select(node);
    else setShowsYaml(true);
    setPlace({ file, line });
  };
  /** Among nodes that were placed by hand, one that was not dragged goes under the lowest. */
  const underAll = (): Point | undefined => {
    const lowest = Object.values(work.positions)
      .toSorted((a, b) => a.y - b.y)
      .at(-1);
    return lowest && { x: lowest.x, y: lowest.y + 120 };
  };
  const add = (type: string, at = underAll(), others: Positions = work.positions) => {
    const id = definition.freeId(type);
    work.change(definition.add(id, starterOf(type)), { positions: at && { ...others, [id]: at } });
    select(id);
  };
  const editing: Editing = {
    add,
    move: work.place,
    connect: (link) => work.change(definition.connect(link)),
    remove: (ids, links) => work.change(definition.remove(ids, links)),
  };
  const report = (error: Error | null) => {
    setRefusal(error ? { of: work.source, error } : undefined);
    if (findingsOf(error).length === 0) return;
    setValidates(true);
    setShowsFindings(true);
  };
  const validate = () => {
    setRefusal(undefined);
    setValidates(true);
    setShowsFindings(true);
    verdict.again();
  };

  return (
    <div className="editor">
      <Title>{nameOf(work.source) || 'Workflow'}</Title>
      <Toolbar
        work={work}
        name={nameOf(work.source)}
        showsYaml={showsYaml}
        onYaml={() => setShowsYaml(!showsYaml)}
        onValidate={validate}
        onOutcome={report}
      />
      <div className="notices">
        <ForkNotice work={work} onOutcome={report} />
        <Failure error={work.trouble ?? (findingsOf(refused).length > 0 ? null : refused)} />
        {locked === 'agent file' && (
          <Notice>This is an agent file. Change it in the YAML; the canvas shows the workflow that it stands for.</Notice>
        )}
      </div>
      <div className="panes">
        {mayEdit && <Palette schema={schema} disabled={!changeable} onAdd={add} />}
        <div className="middle">
          <Canvas
            graph={{ nodes, edges: graph.edges }}
            positions={work.positions}
            selected={selected}
            follow={selected}
            onSelect={select}
            editing={changeable ? editing : undefined}
          >
            {nodes.length === 0 && changeable && (
              <Empty icon={MousePointerClick} title="Drag nodes here">
                <p>
                  Start with an input and end with an output. Connect them by dragging from a port at the bottom of one node to the top of
                  the next.
                </p>
              </Empty>
            )}
          </Canvas>
          {mayEdit && (
            <FindingsDrawer
              verdict={{ ...verdict, findings }}
              open={showsFindings || locked === 'mistake'}
              onToggle={setShowsFindings}
              onPick={goTo}
            />
          )}
        </div>
        {showsYaml && (
          <SourceEditor
            source={work.source}
            onChange={mayEdit ? work.write : undefined}
            sharesHistory
            findings={findings}
            place={place}
            onPlace={setPlace}
          />
        )}
        <aside className="panel" aria-label="Details">
          <Tabs
            label="Details"
            current={panel}
            onChange={setPanel}
            tabs={(Object.keys(panels) as Panel[])
              .filter((id) => mayEdit || (id !== 'asl' && id !== 'builder'))
              .map((id) => ({ id, label: panels[id] }))}
          >
            {panel === 'settings' && locked !== 'agent file' && (
              <fieldset disabled={!changeable} className="stack padded">
                {selected === undefined ? (
                  <WorkflowSettings work={work} definition={definition} schema={schema} />
                ) : (
                  <NodeSettings
                    work={work}
                    definition={definition}
                    schema={schema}
                    id={selected}
                    findings={pinned.get(selected) ?? []}
                    onRenamed={setChosen}
                  />
                )}
              </fieldset>
            )}
            {panel === 'audit' && <AuditPanel work={work} onPick={goTo} />}
            {panel === 'versions' && <VersionsPanel work={work} />}
            {panel === 'endpoint' && <EndpointPanel work={work} />}
            {panel === 'asl' && <AslPanel source={work.source} />}
            {panel === 'builder' && <BuilderPanel work={work} />}
          </Tabs>
        </aside>
      </div>
    </div>
  );
}
