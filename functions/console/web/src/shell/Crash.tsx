import { Component, type ReactNode } from 'react';
import { Failure } from '../ui/states';

/** Catches what a screen throws, such as the loss of its code to an upgrade of the server. */
export class Crash extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  render(): ReactNode {
    if (!this.state.error) return this.props.children;
    const error = new Error(`This page could not be shown: ${this.state.error.message}. Unsaved workflows are kept.`);
    return (
      <div className="padded">
        <Failure error={error} retry={() => location.reload()} />
      </div>
    );
  }
}
