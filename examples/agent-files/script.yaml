models:
  reader/agent: [{json: {wish: Find the parcel, urgent: true}}]
  responder/agent: [{text: We are sorry. We have asked the carrier where it is.}]
