format: jb-book
root: book/index
parts:
  - caption: Scan
    chapters:
      - file: book/01-exclusive-and-inclusive
      - file: book/02-scan-in-log-n-steps
      - file: book/03a-up-sweep-and-down-sweep
      - file: book/03b-other-trees
  - caption: Moving data
    chapters:
      - file: book/04a-gather
      - file: book/04b-scatter
      - file: book/05-pack
  - caption: Scan at full speed
    chapters:
      - file: book/06-inside-a-block
      - file: book/07-three-phase-scan
      - file: book/08a-chained-scan
      - file: book/08b-looking-back
      - file: book/08c-when-you-cant-wait
  - caption: Many scans at once
    chapters:
      - file: book/09a-segmented-scan
      - file: book/09b-segments-at-work
      - file: book/10a-integral-images
      - file: book/10b-boxes-at-work
  - caption: Scan at work
    chapters:
      - file: book/11-radix-sort
      - file: book/12-scans-in-disguise
      - file: book/13a-how-fast
      - file: book/13b-the-tuned-kernel
      - file: book/13c-your-own-scan
  - caption: Scan in machine learning
    chapters:
      - file: book/14a-the-selective-scan
      - file: book/14b-more-scans-in-a-model
  - caption: Practice
    chapters:
      - file: book/playground
      - file: book/progress
      - file: book/debugging
      - file: book/revision
      - file: book/cards
      - file: book/paper
      - file: book/teachers
  - caption: Reference
    chapters:
      - file: book/glossary
      - file: book/running
      - file: book/other-libraries
      - file: book/benchmarks
      - file: book/api
      - file: book/emulator
      - file: book/any-gpu
      - file: book/sources
