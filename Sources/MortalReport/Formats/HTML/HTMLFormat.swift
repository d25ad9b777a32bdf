/// Writes a report as one page that loads nothing.
///
/// The page is its data, as JSON, and the files in `Page`, which draw what is in view. The script
/// makes text nodes only, so no name is ever read as markup.
package struct HTMLFormat {
  private let sources: SourceLines

  package init(sources: SourceLines) { self.sources = sources }

  package func render(_ report: Report) throws -> String {
    try Self.page(for: PageData(report, sources: sources))
  }

  package static func render(_ census: Census) throws -> String { try page(for: PageData(census)) }

  private static func page(for data: PageData) throws -> String {
    func text(_ files: [UInt8]...) -> String { String(decoding: files.joined(), as: UTF8.self) }
    typealias Page = PackageResources
    let title = data.title.asPlainText.escaping("<>&") { "&#\($0.value);" }
    return """
      <!DOCTYPE html>
      <html lang="en">
      <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
      style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>mortal: \(title)</title>
      <style>
      \(text(Page.page_css, Page.finding_css, Page.pictures_css))</style>
      </head>
      <body>
      \(text(Page.body_html))<script type="application/json" id="data">
      \(try JSONText.embedded(data))
      </script>
      <script>
      \(text(Page.elements_js, Page.source_js, Page.finding_js, Page.types_js))\
      \(text(Page.flame_js, Page.chart_js, Page.page_js))\
      </script>
      </body>
      </html>

      """
  }
}
