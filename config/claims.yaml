# Every claim and number of the three sources, and the rule that decides it. docs/verdicts.md gives the rules and fields.
#   pattern     `measure` is 0 or 1 in each seed; with `rare`, that second measure must hold in under half of them
#   number      `published` is ranked among the seeds' values of `measure`
#   difference  `measure` is a difference in percentage points for each test participant
#   untestable  `reason` says why
# Editing this file retrains nothing.

dementia:
  title: Relearning in semantic dementia
  source: Jarvis et al. (2023), "Revisiting the Role of Relearning in Semantic Dementia"
  citation: Jarvis et al. (2023)
  unstated:
    hidden: hidden size
    rate: learning rate
    initial_scale: initial weight scale
    deletion: deletion order
    relu_bias: ReLU biases
    relu_leak: ReLU leak
    naming_threshold: naming threshold
  claims:
    relearning_orders_loss:
      title: Only with relearning are specific features lost before general ones
      statement: >-
        With relearning, knowledge is lost in order: levels pass 10% error strictly from the finest to the most
        general. Without relearning that order is rare.
      published: only with relearning
      rule: pattern
      measure: ordered_with_relearning
      rare: ordered_without_relearning
    relu_orders_loss:
      title: Relearning also orders the loss of knowledge in a ReLU network
      statement: With ReLU hidden units, levels fail strictly from the finest to the most general only with relearning.
      published: only with relearning
      rule: pattern
      measure: relu_ordered_with_relearning
      rare: relu_ordered_without_relearning
      note: Jarvis et al. do not say whether their ReLU units have biases or a leak. Here they have neither by default.
    any_relearning_is_enough:
      title: Any amount of relearning orders the loss of knowledge
      statement: The linear network's loss is ordered with every tested amount of relearning, from 1 to 200 epochs.
      published: if relearning is used (n > 0)
      rule: pattern
      measure: ordered_with_any_relearning
      note: Jarvis et al. state this for n > 0 but show only n = 200, and the effect of an epoch depends on the rate.
    loss_at_once_without_relearning:
      title: Without relearning, all levels of knowledge fail at once
      statement: >-
        Without relearning, all levels lose information at once: each has passed 10% error by the time that the finest
        passes 50%.
      published: all levels at once
      rule: pattern
      measure: all_levels_at_once
    coordinate_errors_first:
      title: The first naming errors are coordinate errors
      statement: >-
        With relearning, the first error of the strongest item-level output is a coordinate one, such as "cat" for a dog.
      published: coordinate errors first
      rule: pattern
      measure: coordinate_first
      kind: implied
      note: It is part of the claim that coordinate errors come first only with relearning.
      reason: Types of naming error need categories, and these norms have none.
    coordinate_errors_need_relearning:
      title: Coordinate errors come first only with relearning
      statement: >-
        The first error of the strongest item-level output is a coordinate one with relearning, and rarely without it.
      published: only with relearning
      rule: pattern
      measure: coordinate_first
      rare: coordinate_first_without_relearning
      reason: Types of naming error need categories, and these norms have none.
    cross_category_errors:
      title: Further atrophy causes cross-category naming errors
      statement: As atrophy grows, the relearning network makes cross-category errors.
      published: they occur
      rule: pattern
      measure: cross_category_errors
      reason: Types of naming error need categories, and these norms have none.
    superordinate_errors:
      title: Further atrophy causes superordinate naming errors
      statement: As atrophy grows, the relearning network makes superordinate errors, such as "animal" for a dog.
      published: they occur
      rule: pattern
      measure: superordinate_errors
      kind: implied
      note: Superordinate errors also occur without relearning.
      reason: Types of naming error need categories, and these norms have none.
    cross_category_before_superordinate:
      title: Cross-category errors precede superordinate errors
      statement: >-
        Cross-category errors come no later than superordinate ones.
      published: named in that order
      rule: pattern
      measure: cross_category_before_superordinate
      kind: unasserted
      note: Jarvis et al. list the errors in this order, but do not assert it.
      reason: Types of naming error need categories, and these norms have none.
    prototyping:
      title: Wrong names are mostly those of frequent items
      statement: With skewed frequency, over three quarters of wrong item names are frequent items.
      published: frequent items dominate
      rule: pattern
      measure: prototyping
    typical_items_named_better:
      title: Frequent, prototypical items are named better than rare ones
      statement: >-
        Skewing frequency gives the frequent items an advantage over the rare ones in correct names, over the course of
        atrophy.
      published: typical items are identified better
      rule: pattern
      measure: frequent_items_named_better
      kind: implied
      note: >-
        Jarvis et al. make items typical by their frequency, so this follows from wrong names being those of frequent
        items.
    typical_features_named_better:
      title: Items with typical features are named better than atypical ones
      statement: >-
        With relearning at uniform frequency, the items whose features are closer to their category's than the median
        item's are named correctly more often, over the course of atrophy.
      published: typical items are identified better
      rule: pattern
      measure: typical_features_named_better
      kind: unasserted
      note: Jarvis et al. report this of patients, and do not test it in the model.
      reason: All items have equally typical features, as on any tree. Feature norms can test it.
    rare_items_lost_first:
      title: Rare items are forgotten faster than frequent ones
      statement: >-
        Skewing frequency raises rare items' error over the course of atrophy by over a point more than frequent items'.
      published: rare features are forgotten faster
      rule: pattern
      measure: rare_items_lost_first
    atrophy_kind_irrelevant:
      title: The loss is ordered whichever neurons die first
      statement: With relearning, the loss is ordered whether random, strong or weak neurons die first.
      published: relearning, not the kind of atrophy
      rule: pattern
      measure: atrophy_kind_irrelevant
    table1_linear_base_level1:
      title: "Published error of the linear network without relearning, general features"
      statement: >-
        Table 1, linear network without relearning: level 1 error (%) with 3 neurons left.
      published: "58.25"
      rule: number
      measure: table1_linear_base_level1
      reason: Table 1 needs the tree of Jarvis et al. and at least 3 hidden neurons.
    table1_linear_base_level4:
      title: "Published error of the linear network without relearning, specific features"
      statement: >-
        Table 1, linear network without relearning: level 4 error (%) with 3 neurons left.
      published: "79.88"
      rule: number
      measure: table1_linear_base_level4
      reason: Table 1 needs the tree of Jarvis et al. and at least 3 hidden neurons.
    table1_linear_relearn_level1:
      title: "Published error of the linear network with relearning, general features"
      statement: >-
        Table 1, linear network with relearning: level 1 error (%) with 3 neurons left.
      published: "0.0"
      rule: number
      measure: table1_linear_relearn_level1
      reason: Table 1 needs the tree of Jarvis et al. and at least 3 hidden neurons.
    table1_linear_relearn_level4:
      title: "Published error of the linear network with relearning, specific features"
      statement: >-
        Table 1, linear network with relearning: level 4 error (%) with 3 neurons left.
      kind: calibration
      note: The stage with 3 neurons left was inferred from this number.
      published: "62.50"
      rule: number
      measure: table1_linear_relearn_level4
      reason: Table 1 needs the tree of Jarvis et al. and at least 3 hidden neurons.
    table1_relu_base_level1:
      title: "Published error of the ReLU network without relearning, general features"
      statement: >-
        Table 1, ReLU network without relearning: level 1 error (%) with 3 neurons left.
      published: "51.50"
      rule: number
      measure: table1_relu_base_level1
      reason: Table 1 needs the tree of Jarvis et al. and at least 3 hidden neurons.
    table1_relu_base_level4:
      title: "Published error of the ReLU network without relearning, specific features"
      statement: >-
        Table 1, ReLU network without relearning: level 4 error (%) with 3 neurons left.
      published: "84.50"
      rule: number
      measure: table1_relu_base_level4
      reason: Table 1 needs the tree of Jarvis et al. and at least 3 hidden neurons.
    table1_relu_relearn_level1:
      title: "Published error of the ReLU network with relearning, general features"
      statement: >-
        Table 1, ReLU network with relearning: level 1 error (%) with 3 neurons left.
      published: "2.75"
      rule: number
      measure: table1_relu_relearn_level1
      reason: Table 1 needs the tree of Jarvis et al. and at least 3 hidden neurons.
    table1_relu_relearn_level4:
      title: "Published error of the ReLU network with relearning, specific features"
      statement: >-
        Table 1, ReLU network with relearning: level 4 error (%) with 3 neurons left.
      kind: calibration
      note: The stage with 3 neurons left was inferred from this number.
      published: "62.50"
      rule: number
      measure: table1_relu_relearn_level4
      reason: Table 1 needs the tree of Jarvis et al. and at least 3 hidden neurons.
    patient_progression:
      title: The model's naming errors progress as a patient's do
      statement: The model's errors progress like those of a patient with semantic dementia.
      published: Figure 1b, from Hodges et al. (1995)
      rule: untestable
      reason: Jarvis et al. compare by eye with one patient's answers, and give no measure of the match.
    relearning_causes_dementia_pattern:
      title: Relearning causes the pattern of loss in patients
      statement: In patients too, relearning and not atrophy itself causes the pattern of loss.
      published: suggested
      rule: untestable
      reason: It is a hypothesis about the brain, which a simulation cannot test.
    learning_follows_saxe:
      title: Initial learning follows the exact solution of Saxe et al.
      statement: >-
        From an aligned start and in small steps, the strongest modes are learnt within 5% of the exact solution of
        Saxe et al. (2019).
      source: beyond
      rule: pattern
      measure: follows_saxe
    relearning_reaches_bound:
      title: Relearning reaches the best fit for the neurons left
      statement: >-
        At every stage, linear relearning comes within a point of the Eckart–Young bound, the least total error that
        the neurons left allow.
      source: beyond
      rule: pattern
      measure: reaches_eckart_young
    rescaling_is_not_enough:
      title: Rescaling the output cannot replace relearning
      statement: Rescaling the output in place of relearning does not give the ordered loss.
      source: beyond
      rule: pattern
      measure: rescaling_not_ordered

perirhinal:
  title: Recognition memory in perirhinal cortex
  source: >-
    Cowell, Bartko, Bussey & Saksida, "A computational model of recognition memory in perirhinal cortex: a critical
    role for complex conjunctive representations" (poster)
  citation: Cowell et al.
  unstated:
    grid_size: grid size
    encoding_cycles: encoding cycles
    width: neighbourhood width
    interference_rate: learning rate of interference
    levels: values per input
    shared_stimuli: shared stimuli
    readout: readout of the layers
  claims:
    delay_deficit:
      title: The lesion's deficit grows with delay
      statement: >-
        The lesion's deficit grows with delay: the interaction has corrected p < .05, and intact minus lesioned d is
        larger at the longest delay than at the shortest.
      published: a delay-dependent deficit
      rule: pattern
      measure: delay_deficit
    lesioned_good_at_short_delay:
      title: Lesioned networks recognise objects well at a short delay
      statement: >-
        Lesioned networks do well at the shortest delay: their mean d is at least 0.2, and at least 80% of the intact
        networks'.
      published: good performance at short delays
      note: Cowell et al. give no threshold for good performance, so both thresholds are ours.
      rule: pattern
      measure: lesioned_good_at_short_delay
    difficulty_deficit:
      title: The lesion's deficit grows with the similarity of objects
      statement: >-
        The lesion's deficit grows with perceptual difficulty: the interaction has corrected p < .05, and intact minus
        lesioned d is larger at the hardest level than at the easiest.
      published: a difficulty-dependent deficit
      rule: pattern
      measure: difficulty_deficit
    difficulty_effects:
      title: Lesion, difficulty and their interaction are all significant
      statement: In the difficulty ANOVA, group, difficulty and their interaction each have corrected p < .0001.
      published: each p < .0001
      kind: implied
      note: The three published F values imply it.
      rule: pattern
      measure: difficulty_effects
    f_group:
      title: The F value of the lesion's effect
      statement: Difficulty ANOVA, effect of group, F(1, 10).
      published: "954.5"
      rule: number
      measure: f_group
      reason: The published F values need the design of Cowell et al., with 6 networks per group.
    f_difficulty:
      title: The F value of difficulty's effect
      statement: Difficulty ANOVA, effect of difficulty, F(3, 30).
      published: "3761"
      rule: number
      measure: f_difficulty
      reason: The published F values need the design of Cowell et al., with 6 networks per group.
    f_interaction:
      title: The F value of the lesion × difficulty interaction
      statement: Difficulty ANOVA, group × difficulty, F(3, 30).
      published: "274.8"
      rule: number
      measure: f_interaction
      reason: The published F values need the design of Cowell et al., with 6 networks per group.
    encoding_sharpens:
      title: Encoding sharpens an object's representation
      statement: >-
        Encoding an object sharpens its peak of activation: selectivity for it rises in every layer of every network.
      published: it becomes sharply tuned
      rule: pattern
      measure: encoding_sharpens
    caudal_novel_selectivity_rises:
      title: Interference makes novel objects familiar to the caudal layer
      statement: >-
        Interference makes a novel object look familiar to the caudal layer: from the shortest delay to the longest,
        selectivity for it rises by more than a tenth of the sample's first lead over it.
      published: its features all look familiar
      rule: pattern
      measure: caudal_novel_selectivity_rises
    perirhinal_novel_stays_flat:
      title: Novel objects stay unfamiliar to the perirhinal layer
      statement: >-
        Interference does not make a novel object look familiar to the perirhinal layer: there, selectivity for it
        changes by at most a tenth of the sample's first lead over it.
      published: only the familiar object is sharp
      rule: pattern
      measure: perirhinal_novel_stays_flat
    interferers_not_sharpened:
      title: The perirhinal layer does not sharpen interfering objects
      statement: >-
        Over the longest delay, selectivity for the interfering objects rises by more than a tenth of the sample's first
        lead in the caudal layer, and by at most a tenth in the perirhinal layer.
      published: interfering objects are not sharpened
      rule: pattern
      measure: interferers_not_sharpened
    conjunctions_needed:
      title: Conjunctive representations cause both deficits
      statement: >-
        Conjunctions cause both deficits: each is present, and its growth with delay or difficulty falls by more than
        half when the perirhinal layer sees single features.
      published: conjunctions are critical
      note: Cowell et al. argue this without a control. The control with single features is ours.
      rule: pattern
      measure: conjunctions_needed
    rat_behaviour:
      title: In animals, the lesion's deficit grows with difficulty
      statement: >-
        In animals, the lesion's deficit grows as the task gets harder: the interaction has corrected p < .05, and
        control minus lesioned d is larger in the hardest condition than in the easiest.
      published: F(1, 22) = 15.88, p = .001
      rule: pattern
      measure: rat_deficit
      reason: >-
        The rat data of Cowell et al. are not public. To decide it on your own animals, set perirhinal.behaviour to a
        table with at least two conditions.
    rat_f_values:
      title: The F values of the rat experiment
      statement: >-
        The rats' ANOVA gives these F(1, 22) for group (p < .0001), difficulty (p < .0001) and their interaction
        (p = .001).
      published: 26.17, 35.95, 15.88
      rule: untestable
      reason: The rat data of Cowell et al. are not public.
    list_length_deficit:
      title: The lesion's deficit grows with list length
      statement: >-
        The deficit grows with list length: the interaction has p < .05, and intact minus lesioned d is larger for
        lists of 6 objects than for lists of 1.
      source: beyond
      rule: pattern
      measure: list_length_deficit
    matches_cowell:
      title: The model matches Cowell's saved means for lists of 1 and 6
      statement: >-
        The 16 mean scores that Cowell's own program saved for her lists of 1 and 6 pairs are matched within 0.03.
      source: beyond
      rule: pattern
      measure: matches_cowell
    false_memory:
      title: Lesioned networks falsely recognise novel objects
      statement: >-
        After interference, new objects look old to lesioned networks (McTighe et al., 2010): selectivity for the novel
        object rises by more than a tenth of the sample's first lead, and by more than that for the sample falls.
      source: beyond
      rule: pattern
      measure: false_memory
    repeated_items_abolish_advantage:
      title: Repeating the objects removes the intact networks' advantage
      statement: >-
        Repeating the objects removes the intact networks' advantage (Cowell et al., 2006): the interaction has
        p < .05, and intact minus lesioned d is under a quarter of that with trial-unique objects.
      source: beyond
      rule: pattern
      measure: repeated_items_abolish_advantage

eeg:
  title: Semantic incongruity in single-trial EEG
  user_title: Single-trial EEG decoding
  source: >-
    Motomura, Tanaka & Nakamura, "Sequential Attention-based Detection of Semantic Incongruities from EEG While
    Listening to Speech" (slides)
  citation: Motomura et al.
  unstated: {noise: the SD of the augmentation noise}
  controls:
    above_chance_given_ocular: The GRU with attention is not above chance given the eye signals.
    above_chance_given_trial_order: The GRU with attention is not above chance given the order of the trials.
  claims:
    published_accuracy:
      title: The accuracies of Motomura et al.
      statement: The four GRU models reach the published accuracy, recall and precision on the four test participants.
      published: in a figure that our copy lacks
      rule: untestable
      reason: The recordings are private, and other data cannot confirm a score on them.
    earlier_accuracy:
      title: An MLP's 59.5% on semantic incongruity
      statement: Earlier work, an MLP on the target word, scored 59.5% on the same task.
      published: 59.5%
      rule: untestable
      reason: The recordings are private, and other data cannot confirm a score on them.
    earlier_syntax_accuracy:
      title: An LSTM's 61.3% on syntactic violations
      statement: Earlier work, an LSTM on the target word, scored 61.3% on syntactic violations.
      published: 61.3%
      rule: untestable
      reason: The recordings are private, and the simulation has no syntactic violations.
    published_sample:
      title: The participants and trials of Motomura et al.
      statement: >-
        Of 19 participants who heard 80 sentences each, 11 trained, 2 developed and 4 tested the models, with 856, 156
        and 310 trials.
      published: 11 / 856, 2 / 156, 4 / 310
      rule: untestable
      reason: The recordings are private, and the source does not say why two participants and 38 trials were left out.
    above_chance:
      title: The attention GRU classifies single trials above chance
      statement: The attention GRU classifies single trials above chance from the whole sentence.
      published: above 50%
      rule: difference
      measure: above_chance
      kind: calibration
      note: The default simulated effect was set, on cohorts with other seeds, so that this model is above chance.
      reason: It needs the model attention_gru.
    attention_helps:
      title: Attention raises the GRU's accuracy
      statement: On the whole sentence, accuracy is higher with attention than without.
      published: higher with attention
      rule: difference
      measure: attention_gain
      reason: It needs the models attention_gru and gru.
    whole_beats_terminal:
      title: The whole sentence is decoded better than its last phrase
      statement: With attention, accuracy is higher on the whole sentence than on the terminal phrase.
      published: higher on the whole sentence
      rule: difference
      measure: whole_gain
      untestable_on:
        simulated: Nothing before the last phrase depends on the class in the simulation.
      reason: It needs the model attention_gru and a terminal window, eeg.data.terminal.
    attention_on_terminal_phrase:
      title: Attention falls on the last phrase
      statement: >-
        Where "incongruent" is correctly predicted, the terminal phrase's share of attention exceeds its share of time.
      published: attention focuses on the last phrase
      rule: difference
      measure: terminal_attention_excess
      requires: above_chance
      reason: It needs the model attention_gru, a terminal window (eeg.data.terminal), and a correctly predicted trial.
    attention_differs_by_prediction:
      title: Attention differs between the predicted classes
      statement: The terminal phrase gets more attention when "incongruent" is predicted than when "congruent" is.
      published: the two patterns differ
      rule: difference
      measure: attention_differs_by_prediction
      requires: above_chance
      reason: It needs the model attention_gru, a terminal window, and predictions of both classes.
