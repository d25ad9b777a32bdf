extension Finding {
  /// Orders findings by their files, lines and names, in a way that most edits leave alone.
  package func comesBefore(_ other: Finding) -> Bool {
    let file = location?.file ?? ""
    let otherFile = other.location?.file ?? ""
    if file != otherFile { return file < otherFile }
    if lineNumbers != other.lineNumbers {
      return lineNumbers.lexicographicallyPrecedes(other.lineNumbers)
    }
    if variant != other.variant { return variant ?? "" < other.variant ?? "" }
    if confidence != other.confidence { return confidence > other.confidence }
    return names.lexicographicallyPrecedes(other.names)
  }

  private var frames: [TaskDetails.Frame] {
    chain.compactMap(\.task).flatMap { $0.stack + [$0.parent].compactMap(\.self) }
  }

  private var lineNumbers: [Int] {
    let locations = chain.map(\.location) + frames.map(\.location)
    return [site?.line ?? 0, site?.column ?? 0] + locations.map { $0?.line ?? 0 }
  }

  private var names: [String] {
    [outline] + frames.map(\.function) + chain.compactMap(\.task?.state.rawValue)
  }
}
