package leak

import "io"

// Writer redacts what it passes on. It is for a log, which writes each line whole.
type Writer struct{ To io.Writer }

func (w Writer) Write(line []byte) (int, error) {
	if _, err := io.WriteString(w.To, Redact(string(line))); err != nil {
		return 0, err
	}
	return len(line), nil
}
