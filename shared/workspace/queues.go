package workspace

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"agentforge/shared/finding"
)

// Queue is an SQS queue of the user's, whose messages start runs.
type Queue struct {
	At            finding.Position
	URL           QueueURL `json:"url" required:"add the queue's URL" doc:"The queue's URL."`
	DeadLetterURL QueueURL `json:"dead_letter_url" doc:"The URL of the queue for messages that start no run."`
}

// QueueURL is the address of an SQS queue.
type QueueURL string

var (
	queueName     = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,79}$`)
	queuePath     = regexp.MustCompile(`/(\d{12})/([\w-]{1,80}(?:\.fifo)?)$`)
	regionInQueue = regexp.MustCompile(`[./]([a-z]{2,4}(?:-[a-z]+)+-\d+)[./]`)
)

// Region is "" if the address names none.
func (u QueueURL) Region() string {
	if match := regionInQueue.FindStringSubmatch(string(u)); match != nil {
		return match[1]
	}
	return ""
}

// HasARN reports whether an ARN names the same queue.
func (u QueueURL) HasARN(arn string) bool {
	parts := strings.Split(arn, ":")
	return len(parts) == 6 && strings.HasSuffix(string(u), "/"+parts[4]+"/"+parts[5]) && cmp.Or(u.Region(), parts[3]) == parts[3]
}

// IsFIFO reports whether the queue keeps its messages in order.
func (u QueueURL) IsFIFO() bool { return strings.HasSuffix(string(u), ".fifo") }

func (u QueueURL) isValid() bool {
	parsed, err := url.Parse(string(u))
	return err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http") && parsed.Host != "" && queuePath.MatchString(string(u))
}

func (c *Config) checkQueues(report finding.Report) {
	registered := map[QueueURL]int{}
	for _, queue := range c.Queues {
		registered[queue.URL]++
	}
	for name, queue := range c.Queues {
		if !queueName.MatchString(name) {
			report.Error(queue.At, "invalid_value", fmt.Sprintf("a queue cannot be called %q", name), "use up to 80 letters, digits, -, _ and .")
		}
		for key, address := range map[string]QueueURL{"url": queue.URL, "dead_letter_url": queue.DeadLetterURL} {
			if address != "" && !address.isValid() {
				report.Error(queue.At, "invalid_value", fmt.Sprintf("the %s of the queue %s is not that of an SQS queue", key, name),
					"write https://sqs.REGION.amazonaws.com/ACCOUNT/NAME")
			}
		}
		switch {
		case queue.URL == "":
		case registered[queue.URL] > 1:
			report.Error(queue.At, "invalid_value", fmt.Sprintf("the queue %s has the url of another", name), "register it once; several workflows can name it")
		case queue.DeadLetterURL != "" && registered[queue.DeadLetterURL] > 0:
			report.Error(queue.At, "invalid_value", fmt.Sprintf("the dead letters of the queue %s would be read again at once", name),
				"give dead_letter_url a queue that is not registered here")
		}
	}
}
