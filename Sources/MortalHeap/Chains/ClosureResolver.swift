import MortalProcess
import MortalReport

/// Finds the names and source lines of closures, asking the symbolizer once for each image.
struct ClosureResolver {
  let process: FrozenProcess
  let reflection: Reflection

  func describe(_ sites: Set<ClosureSite>) -> [ClosureSite: ClosureDescription] {
    var descriptions: [ClosureSite: ClosureDescription] = [:]
    for image in process.images {
      let own = sites.filter { image.range.contains($0.function) }
      let isToolchain = Toolchain.owns(library: image.name)
      let unnamed: BuildGap? =
        isToolchain || image.hasSymbols
        ? nil : image.isMissingFromDisk ? .file(image: image.name) : .symbols(image: image.name)
      for site in own {
        descriptions[site] = ClosureDescription(
          isToolchain: isToolchain, gaps: unnamed.map { [$0.explanation] } ?? [])
      }

      var codes = own.compactMap {
        $0.isResumePoint ? nil : ClosureCode($0, in: image, reflection: reflection)
      }
      let resumePoints = own.filter(\.isResumePoint).map { ResumePoint($0, reflection: reflection) }
      let answers = isToolchain ? .init() : lookUp(&codes, and: resumePoints, in: image)
      let hasLines = answers?.frames.values.joined().contains { $0.line > 0 }
      let noLine: BuildGap =
        hasLines.map { $0 ? .optimisedAway(image: image.name) : .debugInfo(image: image.name) }
        ?? .symbolizer
      for code in codes {
        let reader = ClosureReader(
          code: code, answers: answers ?? .init(), reflection: reflection,
          isOptimised: !process.isUnoptimised)
        var description = reader.description
        if description.location == nil, !description.isToolchain, code.name.kind != .thunk {
          description.gaps.append(noLine.explanation)
        }
        if reader.rivals.count > 1 {
          description.gaps.append(BuildGap.merged(closures: reader.rivals).explanation)
        }
        descriptions[code.site] = description
      }
      for point in resumePoints {
        let location = answers.flatMap(point.location)
        descriptions[point.site] = ClosureDescription(
          location: location, gaps: location == nil ? [noLine.explanation] : [])
      }
    }
    return descriptions
  }

  /// Returns `nil` if there is no symbolizer.
  private func lookUp(
    _ codes: inout [ClosureCode], and resumePoints: [ResumePoint], in image: LoadedImage
  ) -> Symbolizer.Answers? {
    guard image.hasDebugInfo,
      codes.contains(where: { $0.name.kind != .thunk }) || !resumePoints.isEmpty
    else { return .init() }
    guard let symbolizer = Symbolizer(for: process.images) else { return nil }
    if !process.isUnoptimised {
      let creations = CreationSites(of: codes.map(\.site), in: image, memory: process.memory)
      for (index, site) in codes.map(\.site).enumerated() {
        let hasOwnContext = reflection.kind(ofMetadata: site.contextMetadata) == .context
        codes[index].creations = creations.addresses(of: site, hasOwnContext: hasOwnContext)
      }
    }
    let written = codes.filter { $0.name.kind != .thunk }
    return symbolizer.look(
      in: image,
      code: written.flatMap { $0.samples + $0.creations } + resumePoints.flatMap(\.samples),
      functions: written.map(\.body.range.lowerBound))
  }
}

/// The code that a suspended task will run next.
private struct ResumePoint {
  let site: ClosureSite
  let samples: [Address]

  init(_ site: ClosureSite, reflection: Reflection) {
    self.site = site
    let end =
      reflection.symbols.symbol(containing: site.function)?.range.upperBound ?? site.function
    samples = Array(stride(from: site.function, to: end, by: 4).prefix(48))
  }

  /// The first line of the user's own in it, which is that of the `await`.
  func location(in answers: Symbolizer.Answers) -> SourceLocation? {
    let frames = samples.lazy.flatMap { answers.frames[$0] ?? [] }
    return frames.first { frame in
      frame.line > 0
        && FunctionName(symbol: frame.symbol).map { !Toolchain.modules.contains($0.module) } == true
    }.map { SourceLocation(file: $0.file, line: $0.line) }
  }
}
