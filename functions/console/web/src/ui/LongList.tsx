import { useVirtualizer } from '@tanstack/react-virtual';
import { useRef, type ReactNode } from 'react';

const rowHeight = 28;

/** A list of one-line rows, of which only those in view are in the page. */
export function LongList<Row>({ label, rows, children }: { label: string; rows: Row[]; children: (row: Row) => ReactNode }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({ count: rows.length, getScrollElement: () => scroller.current, estimateSize: () => rowHeight, overscan: 8 });
  return (
    <div ref={scroller} className="long-list" tabIndex={0} role="group" aria-label={label}>
      <ul style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => (
          <li key={index} aria-posinset={index + 1} aria-setsize={rows.length} style={{ top: start, height: rowHeight }}>
            {children(rows[index] as Row)}
          </li>
        ))}
      </ul>
    </div>
  );
}
