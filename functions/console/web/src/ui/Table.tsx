import { keepPreviousData, useQuery, type QueryKey } from '@tanstack/react-query';
import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Page } from '../api/client';
import { Button } from './Button';
import { Failure, Loaded } from './states';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Actions have no visible title. */
  kind?: 'number' | 'actions';
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  /** Tells rows apart, so that a row's dialog stays with it when the list moves. */
  id: (row: Row) => string;
  empty?: ReactNode;
}

export function Table<Row>({ label, columns, id, empty, rows }: TableProps<Row> & { rows: Row[] }): ReactNode {
  if (rows.length === 0) return empty && <div className="card">{empty}</div>;
  return (
    <div className="card table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, kind }) => (
              <th key={title} className={kind}>
                <span className={kind === 'actions' ? 'unseen' : ''}>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={id(row)}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} className={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagedProps<Row> extends TableProps<Row> {
  /** Names the list with its filters. A new one starts at the first page. */
  list: QueryKey;
  read: (after: string) => Promise<Page<Row>>;
  refreshEvery?: number;
}

export function PagedTable<Row>(props: PagedProps<Row>): ReactNode {
  return <Pages key={JSON.stringify(props.list)} {...props} />;
}

function Pages<Row>({ list, read, refreshEvery, ...table }: PagedProps<Row>): ReactNode {
  const [cursors, setCursors] = useState<string[]>([]);
  const after = cursors.at(-1) ?? '';
  const query = useQuery({
    queryKey: [...list, 'page', after],
    queryFn: async () => {
      // The server bounds its work for a page, so one may be empty with more to come.
      let page = await read(after);
      while (!page.items?.length && page.next) page = await read(page.next);
      return page;
    },
    placeholderData: keepPreviousData,
    refetchInterval: refreshEvery,
  });
  return (
    <Loaded query={query}>
      {({ items, next }) => (
        <>
          <Failure error={query.error} retry={query.refetch} />
          <Table {...table} rows={items ?? []} />
          {(next || after) && (
            <nav className="row end" aria-label={`Pages of ${table.label}`}>
              <span className="muted">Page {cursors.length + 1}</span>
              <Button icon={ChevronLeft} disabled={!after} onClick={() => setCursors(cursors.slice(0, -1))}>
                Previous
              </Button>
              <Button
                icon={ChevronRight}
                disabled={!next}
                onClick={() => {
                  if (!query.isPlaceholderData) setCursors([...cursors, next]);
                }}
              >
                Next
              </Button>
            </nav>
          )}
        </>
      )}
    </Loaded>
  );
}
